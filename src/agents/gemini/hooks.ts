// Gemini's hooks. They add to the session file what it lacks: the start, a dialog, and the end of a turn.
import { asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { EventIdentity } from "../interactive/adapter.ts";
import type { Turns } from "../interactive/turns.ts";
import { followFile, settleTurn } from "./follow-turn.ts";
import { recall } from "./memory.ts";
import { findSessionFile, readSession, startTurn } from "./session-file.ts";

export const HOOK_EVENTS = ["SessionStart", "BeforeAgent", "Notification", "AfterTool", "AfterAgent", "SessionEnd"];

export function identifyHook(hook: JsonObject): EventIdentity | null {
  const [session, name] = [firstText(hook.session_id), firstText(hook.hook_event_name)];
  if (session === null || name === null) return null;
  const roles: Record<string, EventIdentity["role"]> = {
    SessionStart: hook.source === "clear" ? "switch" : "start",
    SessionEnd: hook.reason === "clear" ? "leave" : "exit",
    BeforeAgent: "prompt",
  };
  return { session, cwd: firstText(hook.cwd), role: HOOK_EVENTS.includes(name) && roles[name] || "other" };
}

export function translateHook(hook: JsonObject, turns: Turns): void {
  const { talk } = turns;
  const memory = recall(talk);
  readSession(turns);
  turns.source = "events";
  switch (hook.hook_event_name) {
    case "SessionStart":
      memory.session = asString(hook.session_id) ?? memory.session;
      memory.isReady = true;
      if (hook.source === "resume" && memory.session) {
        turns.identify(memory.session);
        // The file that it names is never used.
        followFile(turns, findSessionFile(memory.session, asString(hook.cwd) ?? "")?.path ?? null);
      } else followFile(turns, asString(hook.transcript_path));
      return talk.inTurn || talk.prompts > 0 ? undefined : turns.endTurn();
    case "BeforeAgent":
      memory.session = asString(hook.session_id) ?? memory.session;
      followFile(turns, asString(hook.transcript_path));
      startTurn(asString(hook.prompt), turns);
      memory.hasHooks = memory.awaitsPrompt = true;
      return;
    case "Notification":
      if (hook.notification_type !== "ToolPermission") return;
      // One dialog is shown at a time. The next look raises the request.
      turns.release(() => true, "withdrawn");
      memory.dialog = asObject(hook.details);
      return;
    case "AfterTool":
      if (memory.dialog?.command === asObject(hook.tool_input).command) delete memory.dialog;
      return;
    case "AfterAgent":
      // It fires after an API error too, before the error is in the file.
      memory.hasEnded = talk.inTurn;
      return;
    case "SessionEnd":
      if (talk.inTurn && (memory.hasEnded || memory.reply !== undefined)) settleTurn(turns);
      return turns.leave();
  }
}
