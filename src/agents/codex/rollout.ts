// What each entry of a Codex session file means.

import { asArray, asId, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { Turns } from "../interactive/turns.ts";
import { apiMessage } from "../narrator/short-text.ts";
import { endCall, endItem, startCall } from "./calls.ts";
import type { Memory, Thread } from "./memory.ts";

/** Any thread but the conversation in front, such as a subagent's, is a helper. */
export function tellEntry(entry: JsonObject, thread: Thread, turns: Turns, memory: Memory): void {
  const payload = asObject(entry.payload);
  const owner = thread.id === turns.talk.session ? null : thread.id;
  const type = entry.type === "event_msg" || entry.type === "response_item" ? payload.type : entry.type;
  switch (type) {
    case "task_started":
    case "turn_started":
      return thread.isSubagent ? addHelper(thread.id, turns) : startTurn(thread.id, asId(payload.turn_id), turns);
    case "task_complete":
    case "turn_complete":
    case "turn_aborted":
      return owner === null ? endTurn(payload, turns) : endHelper(owner, turns);
    case "function_call":
    case "custom_tool_call":
      return startCall(payload, owner, turns, memory);
    case "function_call_output":
    case "custom_tool_call_output":
      return endCall(asId(payload.call_id), joinText(payload.output), turns);
    case "token_usage_record": {
      const { input_tokens: input, output_tokens: output, cached_input_tokens: cached } = asObject(payload.usage);
      // A fork begins with a copy of its parent's entries.
      return payload.thread_id === thread.id ? turns.out.usage.add({ input, output, cached }) : undefined;
    }
    case "item_completed":
      endItem(asObject(payload.item), turns);
  }
  if (owner === null) tellConversation(type, payload, turns, memory);
}

function tellConversation(type: unknown, payload: JsonObject, turns: Turns, memory: Memory): void {
  switch (type) {
    case "turn_context":
      memory.reviewsItself = (payload.approvals_reviewer ?? "user") !== "user";
      return turns.identify(null, firstText(payload.model));
    case "user_message":
      return notePrompt(joinText(payload.message), turns);
    case "item_completed": {
      const item = asObject(payload.item);
      return item.type === "UserMessage" ? notePrompt(joinText(item.content), turns) : undefined;
    }
    case "message":
      return payload.role === "assistant" ? turns.say(joinText(payload.content)) : undefined;
    case "reasoning":
      return turns.out.think(joinText(payload.summary));
    case "compacted":
      return turns.out.note("the conversation was compacted");
  }
}

/** Begins a turn, unless a hook or the terminal has told of it already. */
export function startTurn(thread: string, turn: string | null, turns: Turns): void {
  const { talk } = turns;
  if (turn !== null && (turn === talk.prompt || turn === talk.earlierPrompt)) return;
  const isAnnounced = talk.inTurn && talk.prompt === null;
  if (talk.inTurn && talk.session !== null && talk.session !== thread) addHelper(talk.session, turns);
  talk.helpers = talk.helpers.filter((each) => each !== thread);
  turns.identify(thread);
  [talk.earlierPrompt, talk.prompt] = [talk.prompt, turn];
  if (!isAnnounced) turns.prompted(null);
}

function endTurn(ending: JsonObject, turns: Turns): void {
  const { talk, out } = turns;
  // The end of the turn before can be read after a hook has told of the next.
  if (talk.earlierPrompt !== null && ending.turn_id === talk.earlierPrompt) return;
  if (ending.error) return turns.fail(apiMessage(asObject(ending.error).message ?? ending.error));
  if (ending.type !== "turn_aborted") return turns.finish(asString(ending.last_agent_message));
  if (["interrupted", "replaced", "review_ended"].includes(asString(ending.reason) ?? "")) return turns.interrupt();
  turns.abandon(null);
  out.unknownEnding(asString(ending.reason) ?? "?");
  turns.answer = null;
  turns.endTurn();
}

function addHelper(id: string, turns: Turns): void {
  const { talk } = turns;
  if (!talk.helpers.includes(id)) talk.helpers.push(id);
  if (talk.resting) turns.work();
}

function endHelper(id: string, turns: Turns): void {
  const { talk } = turns;
  turns.abandon(id);
  talk.helpers = talk.helpers.filter((each) => each !== id);
  if (!talk.inTurn && !talk.resting) turns.endTurn();
}

function notePrompt(text: string, turns: Turns): void {
  turns.prompt ??= text;
  turns.out.note(`prompt: ${text}`);
}

function joinText(content: unknown): string {
  return asString(content) ?? asArray(content).flatMap((part) => asString(asObject(part).text) ?? []).join("\n");
}
