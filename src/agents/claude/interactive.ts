// Claude Code in a terminal: its hooks, and for what fires none, its transcript and status file.

import type { EventIdentity, InteractiveAdapter } from "../interactive/adapter.ts";
import { asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { translateHook } from "./hooks.ts";
import { listChildren } from "../../base/processes/lookup.ts";
import { followStatus, readStatusFile, readTranscript, wasApproved } from "./polled-events.ts";
import type { TurnState } from "../interactive/turn-state.ts";
import { fileInfo } from "../../base/os/files.ts";

const PROGRAM = /(^|\/)claude(\.exe)?$|\/claude-code\/|\/claude\/versions\//;

export const adapter: InteractiveAdapter = {
  isProgram: (words) => words.slice(0, 2).some((word) => PROGRAM.test(word)),
  identify(hook) {
    const session = firstText(hook.session_id);
    if (session === null || firstText(hook.hook_event_name) === null) return null;
    return { session, cwd: firstText(hook.cwd), role: hookRole(hook), prompt: firstText(hook.prompt) };
  },
  translate(hook, turns, pid) {
    followTranscript(hook, turns.talk);
    translateHook(hook, turns, {
      children: () => listChildren(pid),
      hasStatus: () => readStatusFile(turns.talk, pid) !== null,
    });
  },
  poll(turns, pid, writtenMs) {
    turns.release((request) => wasApproved(request, pid), "allow");
    if (!turns.talk.resting) readTranscript(turns);
    followStatus(turns, pid, writtenMs);
  },
  pollsAtRest: (talk, pid) => readStatusFile(talk, pid) !== null,
  hookSettings: () => import("./install-hooks.ts"),
};

function hookRole({ hook_event_name: name, source, reason }: JsonObject): EventIdentity["role"] {
  if (name === "SessionStart") return source === "startup" ? "start" : "switch";
  // `/clear` and `/resume` end a session, but not the process.
  if (name === "SessionEnd") return reason === "clear" || reason === "resume" ? "leave" : "exit";
  return name === "UserPromptSubmit" ? "prompt" : "other";
}

/** What a transcript held before the agent went to work says nothing about that work. */
function followTranscript(hook: JsonObject, talk: TurnState): void {
  const path = asString(hook.transcript_path);
  if (!path?.startsWith("/")) return;
  if (talk.resting || path !== talk.transcript?.path || hook.hook_event_name === "UserPromptSubmit") {
    talk.transcript = { path, offset: fileInfo(path)?.size ?? 0 };
  }
}
