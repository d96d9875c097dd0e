import { truncateLine } from "../../base/text/sanitise.ts";
import { type Answer, detailLines, type LoggedRequest, parseRequestLog } from "../../model/state/requests.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { attachCommand } from "../../monitor/requests.ts";
import { postAnswer } from "../../store/record/inbox.ts";
import { MAX_FILE_BYTES, recordPath } from "../../store/record/layout.ts";
import { readState } from "../../store/record/read-state.ts";
import { isInteractive } from "../../model/state/interactive.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { readRegularFile } from "../../base/os/files.ts";
import { pollUntil } from "../../base/os/time.ts";
import { refuseInsideRun, requireOwner } from "./guards.ts";
import { wakeRecorder } from "./signal-recorder.ts";
import { runRemotely } from "./remote.ts";

const PICK_UP_PATIENCE_MS = 10_000;
const PAST_TENSE = { allow: "allowed", deny: "denied", reply: "answered", withdrawn: "withdrawn" } as const;

/** Which request is meant: one by its id, or the oldest that was open at a moment. Given both, both must hold. */
export type Target = { id: string; openAtMs?: number } | { openAtMs: number };

/** Answers one request, here or on another machine, and waits until its recorder has passed that on. Says what it did. */
export async function answerRun(entry: RunEntry, answer: Answer, target: Target): Promise<string> {
  refuseInsideRun();
  const { machine, snapshot, state } = entry;
  if (!snapshot || entry.health === "offline") throw new UserError(entry.reason, 1);
  if (!entry.open) throw new UserError(`the run is ${entry.health}, so there is nothing to answer. ${entry.reason}`, 1);
  if (isInteractive(state)) {
    const attach = attachCommand(entry);
    throw new UserError(`an interactive agent is answered in its own terminal${attach ? `: \`${attach}\`` : ""}.`, 1);
  }
  const { dir } = snapshot;
  if (machine.remote) {
    const id = "id" in target ? target.id : state?.requests[0]?.id;
    if (id === undefined) throw nothingAsked(entry);
    // Logging in takes time, in which the next request may have come. An age means the same on any clock.
    const age = target.openAtMs === undefined
      ? []
      : ["--older-than", `${Math.max(0, Math.round(Date.now() - target.openAtMs))}ms`];
    return await runRemotely(machine, ["answer", "--request", id, ...age, ...argumentsFor(answer, dir)]);
  }
  requireOwner(dir);
  const request = choose(askedIn(dir), target, entry);
  checkFit(request, answer);
  if (!postAnswer(dir, request.id, answer)) throw new UserError(`request ${request.id} has been answered already.`, 1);
  wakeRecorder(dir);
  const released = (): boolean => !readState(dir).state?.requests.some(({ id }) => id === request.id);
  const taken = (): LoggedRequest["how"] => askedIn(dir).find(({ id }) => id === request.id)?.how ?? null;
  if (
    !await pollUntil(
      () => released() && (taken() !== null || readState(dir).state?.status === "ended"),
      PICK_UP_PATIENCE_MS,
    )
  ) {
    throw new UserError(
      "the answer is saved, but the recorder has not taken it yet. `agent-stream explain` may say why.",
      1,
    );
  }
  if (taken() !== answer.how) throw new UserError(`request ${request.id} was withdrawn before the answer arrived.`, 1);
  const unheard = messageOf(answer) !== null && (answer.how === "allow" || state?.agent === "acp");
  const remark = unheard ? " (the message is recorded, but the agent has no way to receive it)" : "";
  return `${PAST_TENSE[answer.how]} ${request.id}: ${truncateLine(detailLines(request).join(" "), 200)}${remark}`;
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
  const now = next ? ` Request ${next.id} is open now; \`agent-stream explain\` shows it.` : "";
  if (request) throw new UserError(`request ${request.id} was already ${PAST_TENSE[request.how]}.${now}`, 1);
  if ("id" in target && next?.id !== target.id) {
    throw new UserError(`there is no open request ${quoted(target.id)}.${now}`, 1);
  }
  throw next
    ? new UserError(`the request is newer than this answer, so it was left alone.${now}`, 1)
    : nothingAsked(entry);
}

function nothingAsked({ health }: RunEntry): UserError {
  return new UserError(
    health === "blocked"
      ? "the run is not waiting for agent-stream, so answer it in its own terminal. Only --permission ask passes requests on."
      : `the run is ${health} and has asked for nothing.`,
    1,
  );
}

function checkFit({ id, kind }: LoggedRequest, { how }: Answer): void {
  if (kind === "permission" && how === "reply") {
    throw new UserError(
      `request ${id} asks for permission: answer it with allow or deny. --message adds words to a deny.`,
    );
  }
  if (kind === "input" && how === "allow") {
    throw new UserError(`request ${id} is a question: answer it with text, or with deny.`);
  }
}

function argumentsFor(answer: Answer, dir: string): string[] {
  if (answer.how === "reply") return ["--text", answer.text, dir];
  const message = messageOf(answer);
  return [...message === null ? [] : ["--message", message], dir, answer.how];
}

function messageOf(answer: Answer): string | null {
  return "message" in answer ? answer.message ?? null : null;
}
