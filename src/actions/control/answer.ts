import { importAdapter } from "../../agents/adapters.ts";
import { type Answer, type LoggedRequest, parseRequestLog } from "../../model/state/requests.ts";
import { shellWord } from "../../base/os/programs.ts";
import { UnconfirmedAction } from "../../store/unconfirmed-action.ts";
import { type RunEntry, runHandle } from "../../monitor/entry.ts";
import { postAnswer, takeReceipt } from "../../store/record/inbox.ts";
import { MAX_FILE_BYTES, recordPath } from "../../store/record/layout.ts";
import { readState } from "../../store/record/status-files.ts";
import { quoted } from "../../base/os/errors.ts";
import { readRegularFile } from "../../base/os/files.ts";
import { pollUntil } from "../../base/os/time.ts";
import { Refusal, requireOwner } from "./refusal.ts";
import { refuseInsideRun } from "./inside-run.ts";
import { isTerminalOnly, runArguments } from "../../monitor/requests.ts";
import { wakeRecorder } from "./signal-recorder.ts";
import { type Relayed, runRemotelyOnce } from "./remote.ts";
import { requireAvailable, whyNothingAsked } from "../available-actions.ts";
import { findAgent } from "../../agents/registry.ts";
import { isInteractive } from "../../model/state/run-state.ts";

const PICK_UP_PATIENCE_MS = 10_000;
export const PAST_TENSE = { allow: "allowed", deny: "denied", reply: "answered", withdrawn: "withdrawn" } as const;

/** Which request is meant: one by its id, or the oldest that was open at a moment. Given both, both must hold. */
export type Target = { id: string; openAtMs?: number } | { openAtMs: number };

/** The request that was answered. `unheard` says that the agent has no way to receive the message that went with it. */
export type AnswerResult = { kind: "answered"; request: LoggedRequest; how: Answer["how"]; unheard: boolean } | Relayed;

/** Answers one request, here or on another machine, and waits until its recorder has passed that on. */
export async function answerRun(entry: RunEntry, answer: Answer, target: Target): Promise<AnswerResult> {
  refuseInsideRun();
  // The log of requests can say more, such as that someone else was quicker.
  requireAvailable(entry, "answer", "nothing-asked");
  const { machine, snapshot, state } = entry;
  const { dir } = snapshot!;
  if (machine.remote) return await answerRemotely(entry, answer, target);
  requireOwner(dir);
  const request = choose(askedIn(dir), target, entry);
  checkFit(request, answer);
  if (isTerminalOnly(entry, request)) {
    throw new Refusal("interactive", `request ${request.id} can be answered only in the agent's own terminal.`);
  }
  // What an earlier attempt left is not about this one.
  takeReceipt(dir, request.id);
  if (!postAnswer(dir, request.id, answer)) {
    throw new Refusal("already-answered", `request ${request.id} has been answered already.`);
  }
  if (isInteractive(state)) await (await import("./prompt.ts")).wakeSidecar(dir);
  else wakeRecorder(dir);
  const refuseIfTold = (): void => {
    const receipt = takeReceipt(dir, request.id);
    if (receipt?.code === "refused") {
      throw new Refusal("not-delivered", `request ${request.id} was not answered: ${receipt.message}`);
    }
  };
  const released = (): boolean => !readState(dir).state?.requests.some(({ id }) => id === request.id);
  const taken = (): LoggedRequest["how"] => askedIn(dir).find(({ id }) => id === request.id)?.how ?? null;
  const isOver = (): boolean => released() && (taken() !== null || readState(dir).state?.status === "ended");
  if (!await pollUntil(() => (refuseIfTold(), isOver()), PICK_UP_PATIENCE_MS)) {
    const message = "the answer is saved, but the recorder has not taken it yet. " +
      `\`agent-stream explain ${runArguments(dir)}\` may say why.`;
    throw new Refusal("not-taken-yet", message);
  }
  const how = taken();
  if (how !== answer.how) {
    if (how !== null && how !== "withdrawn") {
      throw new Refusal("already-answered", `request ${request.id} was ${PAST_TENSE[how]} at the keyboard first.`);
    }
    throw new Refusal("withdrawn", `request ${request.id} was withdrawn before the answer arrived.`);
  }
  const unheard = attachedMessage(answer) !== null && (answer.how === "allow" || await dropsDenyMessage(entry));
  return { kind: "answered", request, how: answer.how, unheard };
}

async function dropsDenyMessage({ state }: RunEntry): Promise<boolean> {
  const agent = findAgent(state?.agent ?? null);
  if (!isInteractive(state)) return agent?.dropsDenyMessage === true;
  return (await importAdapter(agent?.name))?.abilities.answer === "keys";
}

async function answerRemotely(entry: RunEntry, answer: Answer, target: Target): Promise<Relayed> {
  const { machine, snapshot, state } = entry;
  const { dir } = snapshot!;
  using action = await UnconfirmedAction.open("answer", machine.name, dir);
  const [oldest] = state?.requests ?? [];
  const id = "id" in target ? target.id : oldest?.id;
  if (id === undefined) throw new Refusal("nothing-asked", whyNothingAsked(entry));
  if (!("id" in target) && action.earlier && action.earlier.note !== id) {
    throw new Refusal(
      "already-answered",
      `your last answer was never confirmed, but its request ${action.earlier.note} is closed. Request ${id} is a ` +
        `new one, and was left alone. \`agent-stream explain ${
          runArguments(entry)
        }\` shows it; answer it with --request ${id}.`,
    );
  }
  // Logging in takes time, in which the next request may have come. An age means the same on any clock.
  const age = target.openAtMs === undefined
    ? []
    : ["--older-than", `${Math.max(0, Math.round(Date.now() - target.openAtMs))}ms`];
  const board = machine.boardFile === undefined ? [] : ["--board", machine.boardFile];
  const repeat = ["answer", ...board, "--request", id, ...argumentsFor(answer, runHandle(entry))]
    .map((word) => /^[\w:.-]+$/.test(word) ? word : shellWord(word));
  action.begin(id);
  return await runRemotelyOnce(machine, ["answer", "--request", id, ...age, ...argumentsFor(answer, dir)], {
    action,
    howToRepeat: `This is safe to repeat: agent-stream ${repeat.join(" ")}`,
  });
}

function askedIn(dir: string): LoggedRequest[] {
  return parseRequestLog(readRegularFile(recordPath(dir, "requests"), MAX_FILE_BYTES).text);
}

function choose(asked: LoggedRequest[], target: Target, entry: RunEntry): LoggedRequest {
  const request = "id" in target
    ? asked.find(({ id, asked_ms }) => id === target.id && asked_ms <= (target.openAtMs ?? Infinity))
    // Of two people who answer at once, the slower must not land on whatever was asked next.
    : asked.filter(({ asked_ms, closed_ms }) =>
      asked_ms <= target.openAtMs && (closed_ms ?? Infinity) >= target.openAtMs
    )
      .sort((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)))[0];
  if (request?.how === null) return request;
  const next = asked.find(({ how }) => how === null);
  const now = next ? ` Request ${next.id} is open now; \`agent-stream explain ${runArguments(entry)}\` shows it.` : "";
  if (request) {
    const code = request.how === "withdrawn" ? "withdrawn" : "already-answered";
    throw new Refusal(code, `request ${request.id} was already ${PAST_TENSE[request.how]}.${now}`);
  }
  if ("id" in target && next?.id !== target.id) {
    throw new Refusal("no-such-request", `there is no open request ${quoted(target.id)}.${now}`);
  }
  throw next
    ? new Refusal("newer-request", `the request is newer than this answer, so it was left alone.${now}`)
    : new Refusal("nothing-asked", whyNothingAsked(entry));
}

function checkFit({ id, kind }: LoggedRequest, { how }: Answer): void {
  if (how !== (kind === "permission" ? "reply" : "allow")) return;
  const advice = kind === "permission"
    ? "asks for permission: answer it with allow or deny. --message adds words to a deny."
    : "is a question: answer it with text, or with deny.";
  throw new Refusal("wrong-answer", `request ${id} ${advice}`, 2);
}

function argumentsFor(answer: Answer, dir: string): string[] {
  if (answer.how === "reply") return ["--text", answer.text, dir];
  const message = attachedMessage(answer);
  return [...message === null ? [] : ["--message", message], dir, answer.how];
}

function attachedMessage(answer: Answer): string | null {
  return "message" in answer ? answer.message ?? null : null;
}
