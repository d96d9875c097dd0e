// The pieces that the header, the ending, status cards and the footer are laid out from.

import { sanitiseLine } from "../../base/text/sanitise.ts";
import { tildePath } from "../../base/text/units.ts";
import { displayWidth, fitLine, fitLineEnd, padEnd, wrap } from "../../base/text/width.ts";
import { type Look, type Paint, unpainted } from "../theme/look.ts";

const LABEL_WIDTH = 7;
const MAX_FIELD_ROWS = 10;

/** What every terminal view needs in order to draw. */
export interface DrawContext {
  look: Look;
  width: number;
  /** The directory that is shown as `~`. */
  home: string | null;
}

/** Makes untrusted text one clean, trimmed line. Nothing gives "". */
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

/** The separator mark, dim, with a space on each side. */
export function dimSeparator({ paint, marks }: Look): string {
  return ` ${paint.dim(marks.separator)} `;
}

/** Draws a dim rule `width` columns wide, which begins with `start` and ends with `end`. */
export function drawRule({ paint, marks }: Look, width: number, start = "", end = ""): string {
  return paint.dim(start + marks.rule.repeat(Math.max(0, width - displayWidth(start + end))) + end);
}

/** Puts rows between two rules, and ends each with a newline. */
export function ruled(rows: readonly string[], { look, width }: DrawContext): string {
  return `${[drawRule(look, width), ...rows, drawRule(look, width)].join("\n")}\n`;
}

/** Wraps clean text to `room` columns, then paints and indents each line. */
export function wrapIndented(text: string, indent: number, room: number, paint: Paint = unpainted): string[] {
  return wrap(text, room).map((line) => " ".repeat(indent) + paint(line));
}

/** Puts `lead` before the first line, and lines the others up under that line. */
export function hangLines(lead: string, lines: readonly string[]): string[] {
  return lines.map((line, at) => (at === 0 ? lead : " ".repeat(displayWidth(lead))) + line);
}

/** A short clean text that is kept on one row where it can be. */
export interface Phrase {
  text: string;
  paint: Paint;
}

/** Separated phrases on as few rows as fit. Rows after the first are indented by `indent` columns. */
export function flow(phrases: readonly Phrase[], indent: number, { look, width }: DrawContext): string[] {
  const separatorWidth = displayWidth(look.marks.separator) + 2;
  const rows: string[] = [];
  let used = 0;
  for (const { text, paint } of phrases) {
    if (text === "") continue;
    const needed = separatorWidth + displayWidth(text);
    if (rows.length > 0 && used + needed <= width) {
      rows[rows.length - 1] += dimSeparator(look) + paint(text);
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

/** Draws a labelled, untrusted value. An empty one gives no rows. */
export function fieldRows(
  label: string,
  value: Field["value"],
  overflow: FieldFit,
  context: DrawContext,
  paint: Paint = unpainted,
): string[] {
  const text = cleanLine(value);
  if (text === "") return [];
  const lead = `  ${padEnd(context.look.paint.dim(label), LABEL_WIDTH)} `;
  return hangLines(lead, fitValue(text, overflow, context.width - displayWidth(lead), context).map(paint));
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
