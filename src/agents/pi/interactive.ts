// Pi in a terminal, seen through an extension of ours. It asks no permission, so there is nothing to answer.

import type { EventIdentity, InteractiveAdapter } from "../interactive/adapter.ts";
import { asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { sendCommand } from "../interactive/plugin-link.ts";
import { flagWith } from "../agent.ts";
import { extensionSource } from "./extension.ts";
import { translateEvent } from "./extension-events.ts";

/** Once it runs, its title replaces its command line, and may be padded to that length. */
const PROGRAM = /(^|\/)pi *$|\/pi-coding-agent\/.*\/cli\.js$/;
const RUNTIME = /(^|\/)(node|nodejs|bun)$/;
/** Flags with a value that choose a session, and so would overrule a resume. */
const SESSION_FLAG = /^--(session|session-id|fork)$/;
/** The keys under any of its lists. */
const LIST_KEYS = /↑↓\s+navigate/;

export const adapter: InteractiveAdapter = {
  abilities: { answer: "none", prompt: "interface" },
  isProgram: (words) => PROGRAM.test(words[programIndex(words)] ?? ""),
  launch({ command, folder, hook, resume }) {
    const program = command.slice(0, programIndex(command) + 1);
    const args = command.slice(program.length)
      .filter((word, at, all) => resume === null || !(SESSION_FLAG.test(word) || SESSION_FLAG.test(all[at - 1] ?? "")));
    return {
      // Ours go first, since all that follows `--` is a message.
      command: [...program, "--extension", `${folder}/agent-stream.js`, ...flagWith("--session", resume), ...args],
      files: { "agent-stream.js": extensionSource(hook, { seat: true }) },
    };
  },
  identify(event) {
    const session = firstText(event.session);
    if (session === null || firstText(event.type) === null) return null;
    return { session, cwd: firstText(event.cwd), role: eventRole(event) };
  },
  translate(event, turns) {
    turns.talk.own.mailbox = asString(event.mailbox);
    translateEvent(event, turns);
  },
  findDialog(screen, talk) {
    // Its own dialogs hold it up only before it has loaded its extensions.
    if (talk.own.mailbox !== undefined) return null;
    if (/Trust\s+project\s+folder\?/.test(screen)) return "whether to trust this folder";
    return LIST_KEYS.test(screen) ? "a start-up dialog" : null;
  },
  prompt: async (text, link) => await sendCommand((await link.refresh()).own.mailbox, { prompt: text }),
  hookSettings: () => import("./install-hooks.ts"),
};

function programIndex(words: readonly string[]): number {
  return RUNTIME.test(words[0] ?? "") ? 1 : 0;
}

function eventRole({ type, reason, message }: JsonObject): EventIdentity["role"] {
  if (type === "session_start") return reason === "startup" ? "start" : "switch";
  if (type === "session_shutdown") return reason === "quit" ? "exit" : "leave";
  return asObject(message).role === "user" ? "prompt" : "other";
}
