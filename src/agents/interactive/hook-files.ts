// Puts our hook into an agent's own settings, and takes it out again. A file that cannot be edited safely is left alone.
import { type Node, parseTree } from "jsonc-parser";
import { truncateLine } from "../../base/text/sanitise.ts";
import { UserError } from "../../base/os/errors.ts";
import { resolve } from "../../base/os/paths.ts";
import { editUserFile } from "../../base/user-files/edit.ts";
import { findMember, hasComment, withAppended, withRemoved, withReplaced } from "../../base/user-files/json-splice.ts";
import { FileProblem, parseUserJson, readUserText } from "../../base/user-files/read.ts";
import { type Handlers, HOOK_ENDING, hooksValue } from "./hook-line.ts";

const TYPED_BY_HAND = /^(\S*\/)?agent-stream hook$/;

/** The user's own file, given the variable that moves the agent's folder, and that folder's usual place in the home. */
export function agentFile(given: string | undefined, variable: string, usual: string, file: string): string {
  if (given !== undefined) return resolve(given);
  const home = Deno.env.get("HOME");
  const folder = Deno.env.get(variable) || (home && `${home}/${usual}`);
  if (!folder) throw new UserError(`cannot find the agent's settings. Set HOME or ${variable}.`);
  return resolve(`${folder}/${file}`);
}

/** Adds handlers to a JSON file of the user's, and keeps all else in it. Returns what to tell them. */
export function installJsonHooks(path: string, handlers: Handlers, program: string): string {
  let note = "";
  const changed = edit(path, (original) => {
    const text = original.trim() === "" ? "{}\n" : original;
    if (findMember(checkedTree(path, text, Object.keys(handlers)), "disableAllHooks")?.value === true) {
      note = ' It has "disableAllHooks": true, so no hook runs until you remove that.';
    }
    return untilDone(text, (text, root) => installStep(text, root, handlers));
  });
  return describeInstall(path, changed, program) + note;
}

export function uninstallJsonHooks(path: string, events: readonly string[] = []): string {
  const changed = edit(path, (text) => {
    if (text.trim() === "") return text;
    checkedTree(path, text, events);
    return untilDone(text, uninstallStep);
  });
  return describeUninstall(path, changed);
}

/** Writes a file that is wholly ours, such as a plugin. Its text must mention agent-stream. */
export function installOwnFile(path: string, text: string, program: string): string {
  const changed = edit(path, (original) => {
    if (original === "" || original.includes("agent-stream")) return text;
    throw new FileProblem(path, "is not a file that agent-stream wrote.");
  });
  return describeInstall(path, changed, program);
}

export function uninstallOwnFile(path: string): string {
  const isOurs = readUserText(path)?.includes("agent-stream") ?? false;
  if (isOurs) Deno.removeSync(path);
  return describeUninstall(path, isOurs);
}

function describeInstall(path: string, changed: boolean, program: string): string {
  const file = truncateLine(path, 300);
  if (!changed) return `The hooks are already installed in ${file}.`;
  return `Installed the hooks in ${file}. ${program} sessions that start from now on are recorded.`;
}

function describeUninstall(path: string, changed: boolean): string {
  return `${changed ? "Removed the hooks from" : "There are no agent-stream hooks in"} ${truncateLine(path, 300)}.`;
}

function edit(path: string, change: (text: string) => string): boolean {
  try {
    return editUserFile(path, change);
  } catch (error) {
    throw error instanceof FileProblem ? new UserError(`${error.message} It was left as it is.`) : error;
  }
}

function checkedTree(path: string, text: string, events: readonly string[]): Node {
  parseUserJson(path, text);
  const root = parseSettings(text);
  if (root.type !== "object") throw new FileProblem(path, "must hold an object, in { }.");
  const hooks = findMember(root, "hooks");
  if (hooks && hooks.type !== "object") throw new FileProblem(path, '"hooks" must be an object.');
  const odd = events.find((event) => (findMember(hooks, event)?.type ?? "array") !== "array");
  if (odd) throw new FileProblem(path, `"hooks.${odd}" must be a list.`);
  return root;
}

function parseSettings(text: string): Node {
  return parseTree(text, [], { allowTrailingComma: true })!;
}

/** Each edit moves every later offset, so a step makes one and the text is parsed again. */
function untilDone(text: string, step: (text: string, root: Node) => string | null): string {
  for (let next: string | null; (next = step(text, parseSettings(text))) !== null;) text = next;
  return text;
}

function installStep(text: string, root: Node, handlers: Handlers): string | null {
  const hooks = findMember(root, "hooks");
  if (!hooks) return withAppended(text, root, hooksValue(handlers), "hooks");
  for (const [event, handler] of Object.entries(handlers)) {
    const groups = findMember(hooks, event);
    if (!groups) return withAppended(text, hooks, [{ hooks: [handler] }], event);
    const commands = ourCommands(groups);
    if (commands.length === 0) return withAppended(text, groups, { hooks: [handler] });
    const outdated = commands.find(({ value }) => value !== handler.command);
    if (!outdated) continue;
    // A hook that has begun to wait needs its new timeout too.
    const waits = handler.command.includes(" --wait ");
    return waits
      ? withReplaced(text, outdated.parent!.parent!, handler)
      : withReplaced(text, outdated, handler.command);
  }
  return null;
}

function uninstallStep(text: string, root: Node): string | null {
  const hooks = findMember(root, "hooks");
  const [command] = (hooks?.children ?? []).flatMap((event) => ourCommands(event.children![1]!));
  if (!command) return null;
  const handler = command.parent!.parent!;
  const handlers = handler.parent!;
  const group = handlers.parent!.parent!;
  const groups = group.parent!;
  // What held only our hook goes with it, unless someone has written a comment there.
  let doomed = handler;
  for (const [holder, contents] of [[group, handlers], [groups, groups], [hooks!, hooks!]] as const) {
    if (
      contents.children!.length > 1 || hasComment(text, holder.parent?.type === "property" ? holder.parent : holder)
    ) {
      break;
    }
    doomed = holder;
  }
  return withRemoved(text, doomed);
}

/** The `command` values that are ours, in one event's list of matcher groups. */
function ourCommands(groups: Node): Node[] {
  const items = (list: Node | undefined): Node[] => list?.type === "array" ? list.children! : [];
  return items(groups).flatMap((group) => items(findMember(group, "hooks")))
    .flatMap((handler) => findMember(handler, "command") ?? [])
    .filter(({ value }) => typeof value === "string" && (value.endsWith(HOOK_ENDING) || TYPED_BY_HAND.test(value)));
}
