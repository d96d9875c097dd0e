// Claude Code in a terminal: its hooks, and for what fires none, its transcript and status file.

import type { EventIdentity, InteractiveAdapter } from "../interactive/adapter.ts";
import { asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { claudeHandlers, translateHook } from "./hooks.ts";
import { listChildren } from "../../base/processes/lookup.ts";
import { followStatus, readStatusFile, readTranscript, wasApproved } from "./polled-events.ts";
import type { TurnState } from "../interactive/turn-state.ts";
import { fileInfo } from "../../base/os/files.ts";
import { flagWith } from "../agent.ts";
import { hooksValue } from "../interactive/hook-line.ts";
import { decision } from "./dialogue.ts";
import { parseQuestions } from "./requests.ts";
import { narrateTranscript } from "./transcript.ts";

const PROGRAM = /(^|\/)claude(\.exe)?$|\/claude-code\/|\/claude\/versions\//;

/** The keys that answer any of its dialogs, or a numbered list with a cursor on it. */
const DIALOG = /❯\s*\d+\.\s|Enter\s+to\s+(confirm|select|continue)|Esc\s+to\s+(cancel|decline|exit)/i;

export const adapter: InteractiveAdapter = {
  abilities: { answer: "hook", prompt: "paste" },
  isProgram: (words) => words.slice(0, 2).some((word) => PROGRAM.test(word)),
  launch({ command, folder, hook, resume }) {
    const hooks = JSON.stringify({ hooks: hooksValue(claudeHandlers(hook)) });
    const flags = flagWith("--resume", resume);
    if (!command.some((word) => /^--settings(=|$)/.test(word))) {
      return {
        command: [...command, "--settings", `${folder}/settings.json`, ...flags],
        files: { "settings.json": hooks },
      };
    }
    // A second --settings would take the place of the user's, rules and all.
    const files = { "hooks/hooks.json": hooks, ".claude-plugin/plugin.json": '{"name":"agent-stream"}' };
    return { command: [...command, "--plugin-dir", folder, ...flags], files };
  },
  identify(hook) {
    const session = firstText(hook.session_id);
    if (session === null || firstText(hook.hook_event_name) === null) return null;
    return { session, cwd: firstText(hook.cwd), role: hookRole(hook) };
  },
  translate(hook, turns, { pid }) {
    followTranscript(hook, turns.talk);
    narrateTranscript(turns);
    turns.out.usage.set({ context_size: asObject(hook.context_window).context_window_size });
    if (hook.hook_event_name === "PermissionRequest") turns.talk.own.askedMs = Date.now();
    const hasStatus = (): boolean => readStatusFile(turns.talk, pid) !== null;
    translateHook(hook, turns, { children: () => listChildren(pid), hasStatus });
  },
  poll(turns, { pid, writtenMs }) {
    turns.source = "session file";
    turns.release((request) => wasApproved(request, pid), "allow");
    narrateTranscript(turns);
    if (!turns.talk.resting) readTranscript(turns);
    followStatus(turns, pid, writtenMs);
  },
  pollsAtRest: (talk, pid) => readStatusFile(talk, pid) !== null,
  findDialog: (screen, talk) => talk.session === null && DIALOG.test(screen) ? "a start-up dialog" : null,
  hookReply(hook, answer, talk, { pid }) {
    const { status, statusUpdatedAt } = readStatusFile(talk, pid) ?? {};
    // An approval at the keyboard leaves this hook waiting.
    if (status !== "waiting" && Number(statusUpdatedAt) > Number(talk.own.askedMs)) return null;
    const reply = decision(answer, { input: hook.tool_input }, parseQuestions(hook.tool_name, hook.tool_input));
    return JSON.stringify({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision: reply } });
  },
  prompt: async (text, link) => await (await import("./input-box.ts")).typePrompt(text, link),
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
