// What the events from our extension mean. A turn ends with `agent_settled`, which does not say how: that is kept in
// `own.ending`, from the last message.

import { asArray, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { Turns } from "../interactive/turns.ts";
import { planFromTool } from "../narrator/plan.ts";
import { toolArg, toolName } from "../narrator/short-text.ts";
import { addUsage, type Ending, endingAfterCall, readableError, readEnding } from "./messages.ts";

export function translateEvent(event: JsonObject, turns: Turns): void {
  const { talk, out } = turns;
  // A session with no file yet cannot be resumed, so it is named only once it has one.
  const isNamed = talk.session !== null || event.saved === true || event.type === "message_end";
  turns.identify(isNamed ? firstText(event.session) : null, firstText(event.model));
  switch (event.type) {
    case "session_start":
      if (event.reason !== "reload") talk.own.ending = null;
      // It may report before its start-up dialog is seen to have gone, and reports nothing more until a prompt.
      turns.release(({ seenIn }) => seenIn === "screen", "withdrawn");
      return carryOn(turns);
    case "model_select":
      return carryOn(turns);
    case "session_shutdown":
      return turns.leave();
    case "agent_start":
      return onAttempt(turns);
    case "message_update":
      return talk.requests.length === 0 ? turns.mark("think") : undefined;
    case "message_end":
      return onMessage(asObject(event.message), turns);
    case "tool_execution_start":
      return onCall(event, turns);
    case "tool_execution_end":
      return onCallEnd(event, turns);
    case "ui_prompt_start":
      // Pi does not say how a dialog was answered, and only `ui_prompt_end` tells that it has gone.
      return turns.askSeen("status", "input", firstText(event.title) ?? "an extension's dialog");
    case "ui_prompt_end":
      turns.release(() => true, "withdrawn");
      return carryOn(turns);
    case "session_before_compact":
      talk.compacting = true;
      turns.work();
      return out.waiting("compacting", `context (${firstText(event.reason) ?? "auto"})`);
    case "session_compact":
    case "session_compact_failed":
      return onCompactionEnd(event, turns);
    case "agent_settled":
      return onSettled(event, turns);
  }
}

function lastEnding({ talk }: Turns): Ending | null {
  const { subtype, cause, unknown } = asObject(talk.own.ending);
  if (typeof subtype !== "string") return null;
  return { subtype, cause: asString(cause) ?? undefined, unknown: unknown === true || undefined };
}

/** Goes back to what held before an interlude: work, rest, or a failure that no prompt has followed. */
function carryOn(turns: Turns): void {
  const { inTurn, compacting, requests } = turns.talk;
  if (requests.length > 0) return;
  if (inTurn || compacting) return turns.work();
  const ending = lastEnding(turns);
  if (!ending || ending.unknown || ending.subtype === "success" || ending.subtype === "cancelled") turns.endTurn();
  else conclude(ending, turns);
}

/** A turn starts, or is tried again after an error. An extension can start one with no prompt. */
function onAttempt(turns: Turns): void {
  const { talk } = turns;
  const cause = talk.inTurn ? lastEnding(turns)?.cause : undefined;
  if (cause) turns.out.warning(cause);
  Object.assign(talk.own, { ending: null, answer: null });
  talk.inTurn = true;
  carryOn(turns);
}

function onMessage(message: JsonObject, turns: Turns): void {
  const { talk, out } = turns;
  const blocks = asArray(message.content).map(asObject);
  const text = asString(message.content) ??
    blocks.flatMap((block) => block.type === "text" ? asString(block.text) ?? [] : []).join("\n");
  if (message.role === "user") return turns.prompted(text);
  if (message.role === "toolResult") return void addUsage(out, message.usage);
  if (message.role !== "assistant") return;
  for (const block of blocks) if (block.type === "thinking") out.think(asString(block.thinking) ?? "");
  if (text.trim() !== "") turns.say(text);
  out.usage.set({ context_used: addUsage(out, message.usage) });
  const ending = talk.own.ending = readEnding(message);
  talk.own.answer = ending?.subtype === "success" ? text : null;
}

function onCall({ toolCallId, toolName: name, args }: JsonObject, turns: Turns): void {
  turns.startCall({ id: asString(toolCallId) ?? "", name: toolName(name), arg: toolArg(args), owner: null });
  const plan = planFromTool(asString(name) ?? "", args);
  if (plan?.length) turns.out.plan(turns.talk.plan = plan.map((item, at) => ({ ...item, id: String(at + 1) })));
}

function onCallEnd(event: JsonObject, turns: Turns): void {
  const id = asString(event.toolCallId) ?? "";
  turns.closeCall(id, "withdrawn");
  if (event.isError === true) turns.out.toolFailed(id, event.result);
  else turns.out.toolSucceeded(id);
  turns.talk.own.ending = endingAfterCall(event, lastEnding(turns));
}

function onCompactionEnd(event: JsonObject, turns: Turns): void {
  const { talk, out } = turns;
  addUsage(out, asObject(event.compactionEntry).usage);
  if (event.type === "session_compact") out.note("context compacted");
  else out.error(event.aborted ? "compaction aborted" : `compaction failed: ${readableError(event.errorMessage)}`);
  talk.compacting = false;
  carryOn(turns);
}

function onSettled({ aborted }: JsonObject, turns: Turns): void {
  const { talk } = turns;
  const ending = aborted === true
    ? { subtype: "cancelled" }
    : lastEnding(turns) ?? { subtype: "no answer", unknown: true as const };
  // An extension's dialog can outlast the turn, so the turn's end must not close it.
  const dialogs = talk.requests.splice(0);
  talk.own.ending = ending;
  conclude(ending, turns);
  talk.own.answer = null;
  talk.requests.push(...dialogs);
  talk.resting &&= dialogs.length === 0;
}

function conclude({ subtype, cause, unknown }: Ending, turns: Turns): void {
  if (unknown) {
    turns.abandon();
    turns.out.unknownEnding(subtype);
    turns.answer = null;
    turns.endTurn();
  } else if (subtype === "success") turns.finish(asString(turns.talk.own.answer));
  else if (subtype === "cancelled") turns.interrupt();
  else turns.fail(cause, subtype);
}
