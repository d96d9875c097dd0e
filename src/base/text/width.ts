// Text measured and fitted in terminal columns. Every function takes one line; only `fillsLastRow` expects tabs.

import { eastAsianWidth } from "get-east-asian-width";
import { sanitiseLine } from "./sanitise.ts";

/** Latin letters, punctuation, arrows and box drawing: every one of these takes one column. */
const NARROW = /^[ -~\xa0-\xac\xae-\u02ff\u2010-\u2027\u2190-\u22ff\u2500-\u25fc]*$/;
export const STYLE = /(\x1b\[[\d;]*m)/;
const TAB_STOP = 8;
export const RESET = "\x1b[0m";
/** Marks, joiners, conjoining Hangul, flag halves and skin tones: without one, each code point stands alone. */
const JOINS = /[\p{M}\u200d\u1100-\u11ff\u{1f1e6}-\u{1f1ff}\u{1f3fb}-\u{1f3ff}]/u;
const INVISIBLE = /^[\p{Mn}\p{Me}\p{Cf}\p{Cc}]+$/u;
const EMOJI_SEQUENCE = /^\p{Emoji}(?:\ufe0f|[\u{1f1e6}-\u{1f1ff}\u{1f3fb}-\u{1f3ff}])/u;

// Building a segmenter takes about 20 ms, and most runs never need one.
let segmenter: Intl.Segmenter | undefined;

function* graphemes(text: string): Generator<string> {
  if (!JOINS.test(text)) return yield* text;
  segmenter ??= new Intl.Segmenter();
  for (const { segment } of segmenter.segment(text)) yield segment;
}

function graphemeWidth(grapheme: string): number {
  const first = grapheme.codePointAt(0)!;
  if (grapheme.length === 1 && first >= 0x20 && first < 0x7f) return 1;
  if (INVISIBLE.test(grapheme)) return 0;
  return EMOJI_SEQUENCE.test(grapheme) ? 2 : eastAsianWidth(first);
}

/** The columns that text takes up. Colour codes take none. */
export function displayWidth(text: string): number {
  if (NARROW.test(text)) return text.length;
  let width = 0;
  for (const [at, part] of text.split(STYLE).entries()) {
    if (at % 2 === 1) continue;
    if (NARROW.test(part)) width += part.length;
    else for (const grapheme of graphemes(part)) width += graphemeWidth(grapheme);
  }
  return width;
}

/** The longest start of `text` that fits. It never splits a grapheme, and ends any colour that it cuts through. */
export function sliceColumns(text: string, columns: number): string {
  if (NARROW.test(text)) return text.slice(0, Math.max(0, columns));
  let kept = "";
  let room = columns;
  let styled = false;
  for (const [at, part] of text.split(STYLE).entries()) {
    if (at % 2 === 1) {
      kept += part;
      styled = part !== RESET;
      continue;
    }
    if (part.length <= room && NARROW.test(part)) {
      kept += part;
      room -= part.length;
      continue;
    }
    for (const grapheme of graphemes(part)) {
      room -= graphemeWidth(grapheme);
      if (room < 0) return styled ? kept + RESET : kept;
      kept += grapheme;
    }
  }
  return kept;
}

/** Cuts text to fit. Text that was too long ends in the ellipsis. */
export function truncateColumns(text: string, columns: number, ellipsis: string): string {
  const fitting = sliceColumns(text, columns);
  if (fitting === text) return text;
  return sliceColumns(sliceColumns(fitting, columns - displayWidth(ellipsis)).trimEnd() + ellipsis, columns);
}

/** Untrusted text made safe: cleaned, folded onto one line and ellipsized. */
export function fitLine(text: string, columns: number, ellipsis: string): string {
  return truncateColumns(sanitiseLine(text).trim(), columns, ellipsis);
}

/** Fits untrusted text as `fitLine` does, but keeps the end, which is the telling part of a path. */
export function fitLineEnd(text: string, columns: number, ellipsis: string): string {
  const line = sanitiseLine(text).trim();
  if (displayWidth(line) <= columns) return line;
  let room = columns - displayWidth(ellipsis);
  let kept = "";
  for (const grapheme of [...graphemes(line)].reverse()) {
    room -= graphemeWidth(grapheme);
    if (room < 0) break;
    kept = grapheme + kept;
  }
  return sliceColumns(ellipsis + kept, columns);
}

export function padEnd(text: string, columns: number): string {
  return text + " ".repeat(Math.max(0, columns - displayWidth(text)));
}

export function padStart(text: string, columns: number): string {
  return " ".repeat(Math.max(0, columns - displayWidth(text))) + text;
}

/** Whether uncoloured text, left for a terminal this wide to wrap, stops exactly at the right edge. */
export function fillsLastRow(text: string, columns: number): boolean {
  let column = 0;
  for (const grapheme of graphemes(text)) {
    if (grapheme === "\t") {
      column = Math.max(column, Math.min(columns - 1, column + TAB_STOP - column % TAB_STOP));
      continue;
    }
    const width = graphemeWidth(grapheme);
    column = column + width > columns ? width : column + width;
  }
  return column === columns;
}

/** Breaks uncoloured text into lines that fit: at spaces where it can, inside a word where it must. */
export function wrap(text: string, columns: number): string[] {
  const lines: string[] = [];
  for (let rest = text.trim(); rest !== "";) {
    // Measuring only what could possibly fit keeps the cost of a long text linear.
    const ahead = rest.slice(0, Math.max(1, columns) * 16).replace(/[\ud800-\udbff]$/, "");
    let line = sliceColumns(ahead, columns) || graphemes(ahead).next().value as string;
    const space = line.lastIndexOf(" ");
    if (line !== rest && rest[line.length] !== " " && space > 0) line = line.slice(0, space);
    lines.push(line.trimEnd());
    rest = rest.slice(line.length).trimStart();
  }
  return lines;
}
