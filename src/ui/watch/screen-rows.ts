// Rules and key hints, the frame around every view.

import { displayWidth, padEnd, truncateColumns } from "../../base/text/width.ts";
import type { Look } from "../theme/look.ts";
import type { DrawContext } from "../cards/layout.ts";

export type Hint = readonly [key: string, meaning: string];

/** A rule with a word set into its start and a note into its end, where they fit. */
export function ruleRow(look: Look, width: number, label = "", note = ""): string {
  const line = look.marks.rule;
  const start = label && displayWidth(label) + 4 <= width ? `${line.repeat(2)} ${label} ` : "";
  const end = note && displayWidth(start + note) + 4 <= width ? ` ${note} ${line.repeat(2)}` : "";
  return look.paint.dim(start + line.repeat(Math.max(0, width - displayWidth(start + end))) + end);
}

/** As many hints as fit. The last two always stay, and the others go from the end. */
export function hintRow(all: readonly Hint[], look: Look, width: number): string {
  const shown = all.map(([key, meaning]) => `${look.paint.accent(key)} ${look.paint.dim(meaning)}`);
  while (shown.length > 2 && displayWidth(shown.join("  ")) > width) shown.splice(-3, 1);
  return shown.join("  ");
}

/** Exactly `height` rows. */
export function padRows(rows: readonly string[], height: number): string[] {
  return Array.from({ length: Math.max(0, height) }, (_, at) => rows[at] ?? "");
}

const GAP = 2;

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

export function dimSeparator({ look }: DrawContext): string {
  return ` ${look.paint.dim(look.marks.separator)} `;
}
