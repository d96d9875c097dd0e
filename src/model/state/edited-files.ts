// Finds the files that an agent's own tools edited. It goes by lines, so old records have them too.

import { asArray, tryParse } from "../../base/json/narrow.ts";

/** As an alternation, which `grep -E` and JavaScript read alike. Case is ignored. */
export const EDIT_TOOLS = "edit|multiedit|notebookedit|write|write_file|create|replace|search_replace|" +
  "str_replace|patch|apply_patch|delete|delete_file|move";

const MAX_FILES = 100;
const MAX_CHARACTERS = 4000;
const EDIT_CALL = new RegExp(`^(?:${EDIT_TOOLS}) (.+)`, "i");
/** What ACP agents put before a path in a call's title. */
const VERB = /^(?:Edit(?:ing)?|Writ(?:e|ing)(?: to)?|Creat(?:e|ing)|Delet(?:e|ing)) /;
const AFTER_PATH = /: .*| and \d+ more$/;
const IN_PATCH = /\*\*\* \w+ File: (.+?)(?:\\n| \*\*\*| @@| \+)/;

/** The file that a call, as `NAME ARG`, edits. Null for other tools, and for a call that names none. */
export function editedPath(call: string): string | null {
  const arg = EDIT_CALL.exec(call)?.[1];
  if (arg === undefined) return null;
  if (/^["{]|^\[[{"]|^\*\*\* /.test(arg)) return IN_PATCH.exec(arg)?.[1] ?? null;
  const path = arg.replace(VERB, "").replace(AFTER_PATH, "");
  return /^(files?)?$/i.test(path) || /.\.\.\.(\/|$)/.test(path) ? null : path;
}

/** The value of the fact `files` or `edited`. */
export function pathsIn(fact: string): string[] {
  return asArray(tryParse(fact)).filter((path) => typeof path === "string");
}

/** A path as seen from the run's folder, if it lies there. */
export function relativeTo(folder: string | null, path: string): string {
  return folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path.replace(/^\.\//, "");
}

export interface Edited {
  files: string[];
  /** Whether there were others, which had no room. */
  more: boolean;
}

/** `edited` with one more file, for as long as a state has room. */
export function withEdit(edited: Edited, path: string): Edited {
  const { files, more } = edited;
  if (files.includes(path)) return edited;
  const fits = files.length < MAX_FILES &&
    files.reduce((sum, each) => sum + each.length, path.length) <= MAX_CHARACTERS;
  return fits ? { files: [...files, path], more } : { files, more: true };
}

/** What the sentence about a worktree's changes tells of its files, which is all that release 0.1.0 kept. */
export function listedInChanges(changes: string): { files: string[]; count: number } {
  const [, figures = "", names = ""] = /^([^:]*)(?:: (.*))?$/.exec(changes) ?? [];
  const count = [...figures.matchAll(/(\d+) (?:new )?file/g)].reduce((sum, [, figure]) => sum + Number(figure), 0);
  return { files: names.split(", ").filter((name) => name !== "" && !name.endsWith("...")), count };
}
