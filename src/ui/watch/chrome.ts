// Rules and key hints, the frame around every view.

import { displayWidth } from "../../base/text/width.ts";
import type { Look } from "../theme/look.ts";

export type Hint = readonly [key: string, meaning: string];

/** A rule with a word set into its start and a note into its end, where they fit. */
export function rule(look: Look, width: number, label = "", note = ""): string {
  const line = look.marks.rule;
  const start = label && displayWidth(label) + 4 <= width ? `${line.repeat(2)} ${label} ` : "";
  const end = note && displayWidth(start + note) + 4 <= width ? ` ${note} ${line.repeat(2)}` : "";
  return look.paint.dim(start + line.repeat(Math.max(0, width - displayWidth(start + end))) + end);
}

/** As many hints as fit. The last two always stay, and the others go from the end. */
export function hints(all: readonly Hint[], look: Look, width: number): string {
  const shown = all.map(([key, meaning]) => `${look.paint.accent(key)} ${look.paint.dim(meaning)}`);
  while (shown.length > 2 && displayWidth(shown.join("  ")) > width) shown.splice(-3, 1);
  return shown.join("  ");
}

/** Exactly `height` rows. */
export function filled(rows: readonly string[], height: number): string[] {
  return Array.from({ length: Math.max(0, height) }, (_, at) => rows[at] ?? "");
}
