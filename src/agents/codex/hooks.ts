// Codex's hooks, for sessions that people start themselves. They name the session file and tell of dialogs.

import { asId, asObject, asString, compactJson, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { commandLine, listChildren } from "../../base/processes/lookup.ts";
import type { AgentView, EventIdentity } from "../interactive/adapter.ts";
import type { OpenPrompt } from "../interactive/turn-state.ts";
import type { Turns } from "../interactive/turns.ts";
import { askAbout, findAskable } from "./calls.ts";
import { isTerminalProgram } from "./command-line.ts";
import { recall } from "./memory.ts";
import { followRollout, readRollouts } from "./rollout-files.ts";
import { startTurn } from "./rollout.ts";

/** None for each tool call, since Codex waits for a hook and the session file tells of those. */
export const HOOK_EVENTS = ["SessionStart", "UserPromptSubmit", "PermissionRequest", "Stop", "SessionEnd"];

const ROLES = new Map<unknown, EventIdentity["role"]>([
  // Never `switch`: a shared server holds many conversations at once.
  ["SessionStart", "start"],
  ["UserPromptSubmit", "prompt"],
  ["SessionEnd", "exit"],
]);

export function identifyHook(hook: JsonObject): EventIdentity | null {
  const session = firstText(hook.session_id);
  if (session === null || firstText(hook.hook_event_name) === null) return null;
  return { session, cwd: firstText(hook.cwd), role: ROLES.get(hook.hook_event_name) ?? "other" };
}

export function translateHook(hook: JsonObject, turns: Turns, { pid, startedMs }: AgentView): void {
  const { talk } = turns;
  const memory = recall(talk);
  const path = asString(hook.transcript_path);
  if (path?.startsWith("/")) followRollout(path, turns, memory, startedMs);
  readRollouts(turns, memory);
  if (hook.hook_event_name === "SessionEnd" && hook.session_id === talk.session) return turns.leave();
  if (memory.announces) return;
  turns.source = "events";
  if (talk.session === null) turns.identify(firstText(hook.session_id), firstText(hook.model));
  const isSubagent = firstText(hook.agent_id) !== null;
  switch (hook.hook_event_name) {
    case "SessionStart":
      // It fires only once there is a prompt.
      return talk.inTurn ? undefined : turns.work();
    case "UserPromptSubmit":
      return isSubagent ? undefined : startTurn(asString(hook.session_id) ?? "", asId(hook.turn_id), turns);
    case "Stop":
      // Another hook may send it back to work, so the file has the last word where there is one.
      return memory.threads.length > 0 ? undefined : turns.finish(asString(hook.last_assistant_message));
    case "PermissionRequest": {
      if (memory.reviewsItself) return;
      const command = asString(asObject(hook.tool_input).command);
      const calls = findAskable(turns, memory, "permission");
      const exact = calls.find(({ id }) => [memory.inputs[id]!.command, memory.inputs[id]!.text].includes(command));
      const more = { bystanders: listChildren(pid), terminalOnly: !isTerminalProgram(commandLine(pid)) };
      if (exact && command !== null) return askAbout([exact], turns, memory, more);
      const asked = `${asString(hook.tool_name) ?? "tool"} ${command ?? compactJson(hook.tool_input ?? {})}`;
      const among = calls.map(({ id }) => id);
      return turns.ask({ kind: "permission", command, among, ...more, terminalOnly: true }, asked);
    }
  }
}

/** Whether the command that was asked about has started, which fires no hook. */
export function hasStarted({ command, bystanders }: OpenPrompt, pid: number): boolean {
  const squash = (text: string): string => text.replace(/[\s'"\\]/g, "");
  const wanted = squash(command ?? "");
  return wanted !== "" && listChildren(pid).filter((child) => !bystanders.includes(child)).some((child) => {
    const running = squash(commandLine(child).join(" "));
    return running === wanted || running.endsWith(`c${wanted}`);
  });
}
