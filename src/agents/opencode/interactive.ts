// OpenCode in a terminal: a plugin of ours reports its events and takes answers and prompts, with no port.
import { parseTree } from "jsonc-parser";
import { firstText, isObject, type JsonObject } from "../../base/json/narrow.ts";
import { UserError } from "../../base/os/errors.ts";
import { findMember, withAppended } from "../../base/user-files/json-splice.ts";
import type { Answer } from "../../model/state/requests.ts";
import type { EventIdentity, InteractiveAdapter } from "../interactive/adapter.ts";
import { sendCommand } from "../interactive/plugin-link.ts";
import type { OpenPrompt } from "../interactive/turn-state.ts";
import { translateEvent } from "./events.ts";
import { pluginSource, SEAT_PLUGIN } from "./plugin.ts";

const PROGRAM = /(^|\/)\.?opencode(\.exe)?$/;
const ROLES = new Map<unknown, EventIdentity["role"]>([["ready", "start"], ["prompt", "prompt"], ["exit", "exit"]]);

export const adapter: InteractiveAdapter = {
  abilities: { answer: "interface", prompt: "interface" },
  isProgram: ([program = "", script = ""]) => PROGRAM.test(/(^|\/)(node|bun)$/.test(program) ? script : program),
  extendsVariable: "OPENCODE_CONFIG_CONTENT",
  launch({ command: given, folder, hook, resume, inherited }) {
    const command = resume === null ? given : [...withoutSession(given), "--session", resume];
    const config = addPlugin(inherited, `${folder}/${SEAT_PLUGIN}`);
    return {
      command,
      env: { OPENCODE_CONFIG_CONTENT: config },
      files: { [SEAT_PLUGIN]: pluginSource(hook, command.slice(1)) },
    };
  },
  identify({ type, properties, parent, directory }) {
    if (typeof type !== "string" || !isObject(properties)) return null;
    const session = firstText(parent, properties.sessionID) ?? "";
    return { session, cwd: firstText(directory), role: ROLES.get(type) ?? "other" };
  },
  translate: translateEvent,
  findDialog: (screen, talk) =>
    talk.session === null && /Connect a\s+provider/.test(screen) ? "which provider to connect" : null,
  async answer(request, answer, link) {
    await sendCommand((await link.refresh()).own.mailbox, answerCommand(request, answer));
  },
  async prompt(text, link) {
    const { own, session } = await link.refresh();
    await sendCommand(own.mailbox, { session, text });
  },
  hookSettings: () => import("./install-hooks.ts"),
};

/** Adds a plugin to the user's inline settings, and leaves the rest of their text as it is. */
function addPlugin(settings: string | undefined, path: string): string {
  const text = settings?.trim() || "{}";
  const root = parseTree(text, [], { allowTrailingComma: true });
  const plugins = findMember(root, "plugin");
  if (root?.type !== "object" || (plugins && plugins.type !== "array")) {
    throw new UserError('OPENCODE_CONFIG_CONTENT must be a JSON object, and its "plugin" a list. Correct or unset it.');
  }
  const url = `file://${path.split("/").map(encodeURIComponent).join("/")}`;
  return plugins ? withAppended(text, plugins, url) : withAppended(text, root, [url], "plugin");
}

/** Takes out the flags that would choose another session than the one to resume. */
function withoutSession(command: readonly string[]): string[] {
  const namesSession = (word = ""): boolean => word === "--session" || word === "-s";
  return command.filter((word, at) =>
    !namesSession(word) && !namesSession(command[at - 1]) && !/^(-c|--continue|--fork|--session=.*)$/.test(word)
  );
}

/** The request to OpenCode's own API that gives an answer. An approval is for this once. */
function answerCommand({ kind, key = "" }: OpenPrompt, answer: Answer): JsonObject {
  const [id = "", count] = key.split(" ");
  const url = `/${kind === "permission" ? "permission" : "question"}/${encodeURIComponent(id)}`;
  if (kind === "permission") {
    if (answer.how === "allow") return { url: `${url}/reply`, body: { reply: "once" } };
    if (answer.how !== "deny") throw new UserError("it asks for permission: answer allow or deny.", 1);
    return { url: `${url}/reply`, body: { reply: "reject", message: answer.message ?? undefined } };
  }
  if (answer.how === "deny") return { url: `${url}/reject` };
  if (answer.how !== "reply") throw new UserError("it asks a question: reply with text, or deny.", 1);
  // One line for each question, when there are as many; otherwise every question gets the whole text.
  const lines = answer.text.split("\n");
  const length = Number(count);
  const answers = Array.from({ length }, (_, at) => [lines.length === length ? lines[at] : answer.text]);
  return { url: `${url}/reply`, body: { answers } };
}
