// What each event from our OpenCode plugin means. Any session but the one last prompted counts as a subagent.
import { asArray, asObject, asString, compactJson, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { Turns } from "../interactive/turns.ts";
import { planFromTool } from "../narrator/plan.ts";
import { toolArg } from "../narrator/short-text.ts";
import { addUsage, FINAL_REASONS, isPlanCall, narrateCallEnd, readError, wasRejected } from "./parts.ts";
import { findLimit } from "../narrator/limit-text.ts";

/** A longer sleep after a 429 is a usage limit. */
const LONGEST_RETRY_MS = 60_000;

/** What `own` holds of the turn so far: its last words, why the model stopped, and what may have cut it short. */
const NEW_TURN = { answer: null, reason: null, rejected: false, overflow: null };

export function translateEvent(event: JsonObject, turns: Turns): void {
  const { talk, out } = turns;
  const body = asObject(event.properties);
  const session = firstText(body.sessionID);
  const cwd = asString(event.directory);
  talk.own.mailbox = event.mailbox;
  if (session !== null && !event.parent) followSession(event.type, session, firstText(body.model), turns);
  const owner = session === talk.session ? null : session;
  switch (event.type) {
    case "ready":
      // With a task on its command line it is about to work.
      return body.hasTask === true || talk.inTurn ? undefined : turns.endTurn();
    case "prompt":
      if (owner !== null) return;
      Object.assign(talk.own, NEW_TURN);
      return turns.prompted(asString(body.text));
    case "session.status":
      return owner === null
        ? onStatus(asObject(body.status), turns)
        : onHelperStatus(asObject(body.status), owner, turns);
    case "session.error":
      if (session !== null && owner === null) return onError(body.error, turns);
      return out.warning(`${owner === null ? "" : "subagent: "}${readError(body.error).text}`);
    case "session.compacted":
      if (owner !== null) return;
      talk.own.overflow = null;
      return out.note("context compacted");
    case "tool.started":
      return onCall(body, owner, cwd, turns);
    case "message.part.updated":
      return onPart(asObject(body.part), owner, cwd, turns);
    case "permission.asked":
      return onPermission(body, owner, turns);
    case "question.asked":
      return onQuestion(body, owner, turns);
    case "permission.replied":
    case "question.replied":
    case "question.rejected": {
      const isRefusal = body.reply === "reject" || event.type === "question.rejected";
      return turns.release(({ key }) => key?.split(" ")[0] === body.requestID, isRefusal ? "deny" : "allow");
    }
    case "command.failed":
      return out.warning(`OpenCode did not take what was sent: ${asString(body.message)}`);
    case "exit":
      return turns.leave();
  }
}

/** The person can start or pick another conversation, while the one that they left works on. */
function followSession(type: unknown, session: string, model: string | null, turns: Turns): void {
  const { talk } = turns;
  const left = talk.session;
  if (left !== null && type !== "prompt") return;
  if (left !== null && left !== session) {
    talk.helpers = [...talk.helpers.filter((id) => id !== session), ...talk.inTurn ? [left] : []];
    for (const each of [...talk.calls, ...talk.requests]) {
      each.owner = each.owner === session ? null : each.owner ?? left;
    }
    if (talk.plan.splice(0).length > 0) turns.out.planRemoved();
  }
  turns.identify(session, model);
}

function onStatus({ type, message, next }: JsonObject, turns: Turns): void {
  const { talk } = turns;
  // An error has ended its turn already, and must stand.
  if (type === "idle") return talk.inTurn ? endTurn(turns) : undefined;
  if (type !== "busy" && type !== "retry") return turns.out.unhandled(String(type), "opencode status");
  if (!talk.inTurn) Object.assign(talk.own, NEW_TURN);
  talk.inTurn = true;
  turns.work();
  if (type !== "retry") return;
  const text = asString(message) ?? "";
  const isLong = typeof next === "number" && next - Date.now() > LONGEST_RETRY_MS;
  if (isLong && findLimit(text)) turns.out.sleepsOutLimit(text, next);
  else turns.out.waiting("retry", text);
}

function onHelperStatus({ type }: JsonObject, id: string, turns: Turns): void {
  const { talk } = turns;
  const others = talk.helpers.filter((each) => each !== id);
  talk.helpers = type === "idle" ? others : [...others.slice(-255), id];
  if (type !== "idle") return;
  turns.abandon(id);
  if (!talk.inTurn && !talk.resting) turns.endTurn();
}

function endTurn(turns: Turns): void {
  const { answer, reason, rejected, overflow } = turns.talk.own;
  const verdict = FINAL_REASONS.get(asString(reason) ?? "");
  if (typeof overflow === "string") return turns.fail(overflow, "context_overflow");
  // After a refusal that gave a reason, the model goes on to an ending of its own.
  if (rejected === true && verdict === undefined) return turns.interrupt();
  if (verdict === "success") return turns.finish(asString(answer));
  if (verdict !== undefined) return turns.fail(null, verdict);
  turns.abandon(null);
  // A shell command that the person typed asks no model.
  if (typeof reason === "string") turns.out.unknownEnding(reason);
  turns.answer = null;
  turns.endTurn();
}

function onError(error: unknown, turns: Turns): void {
  const { name, text, subtype, cause } = readError(error);
  if (name === "MessageAbortedError") return turns.talk.inTurn ? turns.interrupt() : undefined;
  if (name === "ContextOverflowError") {
    // OpenCode may compact and go on.
    turns.talk.own.overflow = text;
    return turns.out.warning(text);
  }
  // The first error of a turn is its cause.
  if (turns.talk.inTurn) turns.fail(cause, subtype);
  else turns.out.warning(text);
}

function onCall({ callID, tool, input }: JsonObject, owner: string | null, cwd: string | null, turns: Turns): void {
  const name = (asString(tool) ?? "tool").slice(0, 200);
  if (turns.talk.resting || isPlanCall(name, input)) return;
  if (owner === null) turns.talk.own.answer = null;
  turns.startCall({ id: asString(callID) ?? "", name, arg: toolArg(input, cwd), owner });
}

function onPart(part: JsonObject, owner: string | null, cwd: string | null, turns: Turns): void {
  const { talk, out } = turns;
  if (part.type === "step-finish") {
    addUsage(out, part, { isSubagent: owner !== null });
    if (owner === null) talk.own.reason = part.reason ?? "unknown";
  }
  if (talk.resting) return;
  if (part.type === "tool") return onCallEnd(part, owner, cwd, turns);
  const text = asString(part.text) ?? "";
  if (owner !== null || text.trim() === "" || part.synthetic === true) return;
  if (part.type === "reasoning") return out.think(text);
  talk.own.answer = text;
  turns.say(text);
}

function onCallEnd(part: JsonObject, owner: string | null, cwd: string | null, turns: Turns): void {
  const id = asString(part.callID) ?? "";
  const name = asString(part.tool) ?? "tool";
  const state = asObject(part.state);
  const plan = state.status === "completed" ? planFromTool(name, state.input) : null;
  if (plan && owner !== null) return;
  if (plan?.length) turns.talk.plan = plan.map((item, at) => ({ ...item, id: String(at) }));
  if (isPlanCall(name, state.input)) turns.out.quietToolStarted(id, name);
  else if (!turns.out.isToolOpen(id)) onCall({ ...part, input: state.input }, owner, cwd, turns);
  if (owner === null) turns.talk.own.rejected ||= wasRejected(state);
  turns.closeCall(id, "withdrawn");
  narrateCallEnd(turns.out, id, name, state);
}

function onPermission(
  { id, permission, patterns, metadata, tool }: JsonObject,
  owner: string | null,
  turns: Turns,
): void {
  const name = asString(permission) ?? "tool";
  const covers = asArray(patterns).join(", ");
  const fields = Object.entries({ ...asObject(metadata), covers })
    .map(([key, value]) => `${key}: ${(asString(value) ?? compactJson(value)).replaceAll("\n", "\n  ")}`);
  const request = {
    kind: "permission",
    key: asString(id) ?? "",
    call: asString(asObject(tool).callID),
    owner,
  } as const;
  turns.ask(request, `${name} ${firstText(asObject(metadata).command) ?? covers}`, [name, ...fields].join("\n"));
}

/** Its key is its id and then the number of questions, each of which needs an answer. */
function onQuestion({ id, questions, tool }: JsonObject, owner: string | null, turns: Turns): void {
  const asked = asArray(questions).map(asObject)
    .map(({ question, options }) => ({ text: asString(question) ?? "", options: asArray(options).map(asObject) }));
  const line = asked.map(({ text, options }) =>
    options.length > 0 ? `${text} (${options.map(({ label }) => label).join(" / ")})` : text
  );
  const detail = asked.flatMap(({ text, options }) => [
    text,
    ...options.map(({ label, description }) => `  - ${label}${description ? `: ${description}` : ""}`),
  ]);
  const request = {
    kind: "input",
    key: `${id} ${asked.length}`,
    call: asString(asObject(tool).callID),
    owner,
  } as const;
  turns.ask(request, line.join(" "), detail.join("\n"));
}
