// A run's diff, for a person's eyes.

import { plural } from "../../base/text/units.ts";
import { displayWidth, padEnd } from "../../base/text/width.ts";
import type { ChangedFile, WorkDiff } from "../../model/work-diff.ts";
import type { Look } from "../theme/look.ts";

const HIDDEN = /[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]/g;
const LETTERS = { added: "A", deleted: "D", modified: "M", renamed: "R" } as const;

export interface PatchLine {
  kind: "file" | "header" | "hunk" | "added" | "removed" | "same";
  /** Harmless on a terminal. It may hold tabs. */
  text: string;
}

/** Spells control characters out. Dropping them would hide part of a change from its reviewer. */
export function spellControls(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x80 ? `^${String.fromCharCode(code ^ 0x40)}` : `<U+${code.toString(16).padStart(4, "0")}>`;
  }).toWellFormed();
}

/** The lines of a patch, with one line in place of each binary file's data. */
export function patchLines(patch: Uint8Array | null): PatchLine[] {
  const lines: PatchLine[] = [];
  let place: "header" | "hunk" | "binary" = "header";
  for (const line of new TextDecoder().decode(patch ?? undefined).split("\n")) {
    const add = (kind: PatchLine["kind"], text = line): void => void lines.push({ kind, text: spellControls(text) });
    if (line.startsWith("diff --git ")) {
      place = "header";
      add("file");
    } else if (place === "binary" || line === "") continue;
    else if (line === "GIT binary patch") {
      place = "binary";
      add("hunk", "binary file, not shown");
    } else if (line.startsWith("@@")) {
      place = "hunk";
      add("hunk");
    } else if (place === "header") add("header");
    else add(line[0] === "+" ? "added" : line[0] === "-" ? "removed" : "same");
  }
  return lines;
}

export function paintPatchLine({ kind, text }: PatchLine, { paint }: Look): string {
  const role =
    ({ file: "title", header: "dim", hunk: "accent", added: "ok", removed: "err", same: null } as const)[kind];
  return role ? paint[role](text) : text;
}

export function diffTotals({ files }: WorkDiff): string {
  if (files.length === 0) return "no changes";
  const sum = (key: "added" | "removed"): number => files.reduce((total, file) => total + file[key], 0);
  return `${plural(files.length, "file")} +${sum("added")} -${sum("removed")}`;
}

/** One row for each file. The name comes last, so that a long one pushes nothing out. */
export function statRows({ files }: WorkDiff, { paint }: Look): string[] {
  const size = ({ kind, added, removed }: ChangedFile): string =>
    kind === "text" ? `${paint.ok(`+${added}`)} ${paint.err(`-${removed}`)}` : paint.dim(kind);
  const width = files.reduce((most, file) => Math.max(most, displayWidth(size(file))), 0);
  return files.map((file) => {
    const name = spellControls(file.from === null ? file.path : `${file.from} -> ${file.path}`).replaceAll("\t", "^I");
    return `${paint.accent(LETTERS[file.change])}  ${padEnd(size(file), width)}  ${name}`;
  });
}

/** What a reader should know about where the diff comes from, and what it lacks. */
export function diffNotes({ kept_in, dirty_submodules }: WorkDiff): string[] {
  return [
    ...kept_in === null ? [] : [`the worktree is gone; this is the work kept in ${kept_in}`],
    ...dirty_submodules.map((path) => `not shown: uncommitted changes inside the submodule ${path}`),
  ].map(spellControls);
}
