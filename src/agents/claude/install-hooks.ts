// Puts our hook into Claude Code's user settings, and takes it out again.
import { type Node, parseTree } from "jsonc-parser";
import { truncateLine } from "../../base/text/sanitise.ts";
import { UserError } from "../../base/os/errors.ts";
import { resolve } from "../../base/os/paths.ts";
import { shellWord } from "../../base/os/programs.ts";
import { selfCommand } from "../../base/os/self.ts";
import { editUserFile } from "../../base/user-files/edit.ts";
import { findMember, hasComment, withAppended, withRemoved, withReplaced } from "../../base/user-files/json-splice.ts";
import { FileProblem, parseUserJson } from "../../base/user-files/read.ts";

export const HOOK_EVENTS: readonly string[] = [
  ...["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch"],
  ...["PermissionRequest", "PermissionDenied", "Notification", "PreCompact", "PostCompact"],
  ...["SubagentStart", "SubagentStop", "Stop", "StopFailure", "SessionEnd"],
];

const TIMEOUT_S = 5;
/** Silent and successful even when the executable has gone. The last word marks it as ours, whatever that is called. */
const ENDING = " hook >/dev/null 2>&1 || : agent-stream";
const TYPED_BY_HAND = /^(\S*\/)?agent-stream hook$/;

export interface HookOptions {
  /** The settings file, in place of the user's own. */
  settings?: string;
}

/** Returns what to tell the user. Throws a `UserError`, with the file untouched, when it cannot be edited safely. */
export function installHooks({ settings }: HookOptions = {}): string {
  const path = settingsPath(settings);
  const command = selfCommand().map(shellWord).join(" ") + ENDING;
  let note = "";
  const changed = edit(path, (original) => {
    const text = original.trim() === "" ? "{}\n" : original;
    if (findMember(checkedTree(path, text), "disableAllHooks")?.value === true) {
      note = ' It has "disableAllHooks": true, so no hook runs until you remove that.';
    }
    return untilDone(text, (text, root) => installStep(text, root, command));
  });
  return changed
    ? `Installed the hooks in ${
      truncateLine(path, 300)
    }. Claude Code sessions that start from now on are recorded.${note}`
    : `The hooks are already installed in ${truncateLine(path, 300)}.${note}`;
}

/** Like `installHooks`, the other way. */
export function uninstallHooks({ settings }: HookOptions = {}): string {
  const path = settingsPath(settings);
  const changed = edit(path, (text) => {
    if (text.trim() === "") return text;
    checkedTree(path, text);
    return untilDone(text, uninstallStep);
  });
  return changed
    ? `Removed the hooks from ${truncateLine(path, 300)}.`
    : `There are no agent-stream hooks in ${truncateLine(path, 300)}.`;
}

function settingsPath(given: string | undefined): string {
  if (given !== undefined) return resolve(given);
  const home = Deno.env.get("HOME");
  const folder = Deno.env.get("CLAUDE_CONFIG_DIR") || (home && `${home}/.claude`);
  if (!folder) throw new UserError("cannot find Claude Code's settings. Set HOME or CLAUDE_CONFIG_DIR.");
  return resolve(`${folder}/settings.json`);
}

function edit(path: string, change: (text: string) => string): boolean {
  try {
    return editUserFile(path, change);
  } catch (error) {
    throw error instanceof FileProblem ? new UserError(`${error.message} It was left as it is.`) : error;
  }
}

function checkedTree(path: string, text: string): Node {
  parseUserJson(path, text);
  const root = parseSettings(text);
  if (root.type !== "object") throw new FileProblem(path, "must hold an object, in { }.");
  const hooks = findMember(root, "hooks");
  if (hooks && hooks.type !== "object") throw new FileProblem(path, '"hooks" must be an object.');
  const odd = HOOK_EVENTS.find((event) => (findMember(hooks, event)?.type ?? "array") !== "array");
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

function installStep(text: string, root: Node, command: string): string | null {
  const group = { hooks: [{ type: "command", command, timeout: TIMEOUT_S }] };
  const hooks = findMember(root, "hooks");
  if (!hooks) return withAppended(text, root, Object.fromEntries(HOOK_EVENTS.map((each) => [each, [group]])), "hooks");
  for (const event of HOOK_EVENTS) {
    const groups = findMember(hooks, event);
    if (!groups) return withAppended(text, hooks, [group], event);
    const commands = ourCommands(groups);
    if (commands.length === 0) return withAppended(text, groups, group);
    const outdated = commands.find(({ value }) => value !== command);
    if (outdated) return withReplaced(text, outdated, command);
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
    .filter(({ value }) => typeof value === "string" && (value.endsWith(ENDING) || TYPED_BY_HAND.test(value)));
}
