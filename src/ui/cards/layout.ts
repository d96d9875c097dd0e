// The pieces that the header, the ending, status cards and the footer are laid out from.

import { sanitiseLine } from "../../base/text/sanitise.ts";
import { tildePath } from "../../base/text/units.ts";
import { displayWidth, fitLine, fitLineEnd, padEnd, wrap } from "../../base/text/width.ts";
import type { Look, Paint } from "../theme/look.ts";

const LABEL_WIDTH = 7;
const MAX_FIELD_ROWS = 10;

/** Untrusted text as one safe line. Nothing gives "". */
export function cleanLine(text: string | null | undefined): string {
  return sanitiseLine(text ?? "").trim();
}

/** Joins the parts that are not empty with spaces. */
export function spaced(...parts: string[]): string {
  let line = "";
  for (const part of parts) if (part !== "") line = line === "" ? part : `${line} ${part}`;
  return line;
}

/** Joins the parts that are not empty with the separator mark. */
export function separated(look: Look, ...parts: string[]): string {
  return parts.filter(Boolean).join(` ${look.marks.separator} `);
}

/** Rows between two rules, each ended by a newline. */
export function ruled(rows: readonly string[], { look, width }: DrawContext): string {
  const rule = look.paint.dim(look.marks.rule.repeat(width));
  return `${[rule, ...rows, rule].join("\n")}\n`;
}

/** A short clean text that is kept on one row where it can be. */
export interface Phrase {
  text: string;
  paint: Paint;
}

/** Separated phrases on as few rows as fit. Rows after the first are indented by `indent` columns. */
export function flow(phrases: readonly Phrase[], indent: number, { look, width }: DrawContext): string[] {
  const separator = ` ${look.paint.dim(look.marks.separator)} `;
  const separatorWidth = displayWidth(look.marks.separator) + 2;
  const rows: string[] = [];
  let used = 0;
  for (const { text, paint } of phrases) {
    if (text === "") continue;
    const needed = separatorWidth + displayWidth(text);
    if (rows.length > 0 && used + needed <= width) {
      rows[rows.length - 1] += separator + paint(text);
      used += needed;
      continue;
    }
    for (const line of wrap(text, width - indent)) {
      const margin = rows.length === 0 ? 0 : indent;
      rows.push(" ".repeat(margin) + paint(line));
      used = margin + displayWidth(line);
    }
  }
  return rows;
}

/** What a field does with a value that is too long for its row. */
export type FieldFit =
  | "shorten"
  | "wrap"
  /** Keeps the end of a path. */
  | "path"
  /** Leaves a path for the terminal to wrap, so that it can still be copied in one piece. */
  | "whole path";

export interface Field {
  label: string;
  value: string | null | undefined;
  overflow: FieldFit;
  paint?: Paint;
}

/** A labelled, untrusted value. An empty one gives no rows. */
export function fieldRows(
  label: string,
  value: string | null | undefined,
  overflow: FieldFit,
  context: DrawContext,
  paint: Paint = (text) => text,
): string[] {
  const text = cleanLine(value);
  if (text === "") return [];
  const lead = `  ${padEnd(context.look.paint.dim(label), LABEL_WIDTH)} `;
  const margin = displayWidth(lead);
  return fitValue(text, overflow, context.width - margin, context)
    .map((line, at) => (at === 0 ? lead : " ".repeat(margin)) + paint(line));
}

/** Clean text as the lines of a field with `room` columns. */
export function fitValue(text: string, overflow: FieldFit, room: number, { look, home }: DrawContext): string[] {
  const { ellipsis } = look.marks;
  switch (overflow) {
    case "shorten":
      return [fitLine(text, room, ellipsis)];
    case "wrap":
      return wrap(fitLine(text, room * MAX_FIELD_ROWS, ellipsis), room);
    case "path":
      return [fitLineEnd(tildePath(text, home), room, ellipsis)];
    case "whole path":
      return [tildePath(text, home)];
  }
}

/** What every part of the pane needs in order to draw. */
export interface DrawContext {
  look: Look;
  width: number;
  /** The directory that is shown as `~`. */
  home: string | null;
}
