// The rows that every view of the watcher is built from: rules, key hints, and text fitted to one row.

import { displayWidth, padEnd, truncateColumns } from "../../base/text/width.ts";
import type { Look } from "../theme/look.ts";
import { type DrawContext, drawRule } from "../cards/layout.ts";

const GAP = 2;

export type Hint = readonly [key: string, meaning: string];

/** A rule with a word set into its start and a note into its end, where they fit. */
export function ruleRow(look: Look, width: number, label = "", note = ""): string {
  const line = look.marks.rule;
  const start = label && displayWidth(label) + 4 <= width ? `${line.repeat(2)} ${label} ` : "";
  const end = note && displayWidth(start + note) + 4 <= width ? ` ${note} ${line.repeat(2)}` : "";
  return drawRule(look, width, start, end);
}

export function paintHint([key, meaning]: Hint, { paint }: Look): string {
  return `${paint.accent(key)} ${paint.dim(meaning)}`;
}

/** Draws as many hints as fit. The last two always stay, and the others go from the end. */
export function hintRow(all: readonly Hint[], look: Look, width: number): string {
  const shown = all.map((hint) => paintHint(hint, look));
  while (shown.length > 2 && displayWidth(shown.join("  ")) > width) shown.splice(-3, 1);
  return shown.join("  ");
}

/** Pads or cuts to exactly `height` rows. */
export function padRows(rows: readonly string[], height: number): string[] {
  return Array.from({ length: Math.max(0, height) }, (_, at) => rows[at] ?? "");
}

/** Painted parts joined by the separator. A part that does not fit is left out whole, so the first matter most. */
export function joinFitting(parts: readonly string[], room: number, separator: string): string {
  let row = "";
  for (const part of parts) {
    const longer = row === "" ? part : row + separator + part;
    if (part !== "" && displayWidth(longer) <= room) row = longer;
  }
  return row;
}

/** One row with `left` at its start and, at its end, the first of `rights` that there is room for. */
export function alignEnds(left: string, rights: readonly string[], { width, look }: DrawContext): string {
  const right = rights.find((text) => displayWidth(left) + GAP + displayWidth(text) <= width);
  return right ? padEnd(left, width - displayWidth(right)) + right : truncateColumns(left, width, look.marks.ellipsis);
}
