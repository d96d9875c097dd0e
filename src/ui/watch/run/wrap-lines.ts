// Wrapping of lines that are already painted, with search matches lit.

import { displayWidth, RESET, sliceColumns, STYLE } from "../../../base/text/width.ts";

/** Painted, clean text without tabs. `hang` begins each row after the first. */
export interface StyledLine {
  text: string;
  hang: string;
}

export interface WrappedRow {
  text: string;
  /** How many characters come before the row. Unlike a row number, this means the same at every width. */
  at: number;
  hasMatch: boolean;
}

interface Span {
  from: number;
  to: number;
  style: string;
}

const REVERSE = "\x1b[7m";
const TAB_STOP = 4;

export function stripStyles(text: string): string {
  return text.replace(/\x1b\[[\d;]*m/g, "");
}

export function expandTabs(text: string): string {
  return text.replace(
    /([^\t]*)(\t|$)/g,
    (_, before: string, tab: string) => tab ? before + " ".repeat(TAB_STOP - displayWidth(before) % TAB_STOP) : before,
  );
}

/** Rows of at most `width` columns, broken at spaces where possible. `pattern` must be global. */
export function wrapLines(lines: readonly StyledLine[], width: number, pattern: RegExp | null = null): WrappedRow[] {
  const rows: WrappedRow[] = [];
  let before = 0;
  for (const line of lines) {
    const { plain, spans } = takeApart(line.text);
    const matches = [...pattern ? plain.matchAll(pattern) : []].map(({ index, 0: found }) => ({
      from: index,
      to: index + found.length,
      style: REVERSE,
    }));
    const hang = sliceColumns(line.hang, Math.floor(width / 2));
    const hangWidth = displayWidth(hang);
    let from = 0;
    do {
      const to = from === 0 ? rowEnd(plain, 0, width, hangWidth) : rowEnd(plain, from, width - hangWidth, 0);
      const lit = overlapping(matches, from, to);
      const text = (from === 0 ? "" : hang) + painted(plain, from, to, [...overlapping(spans, from, to), ...lit]);
      rows.push({ text, at: before + from, hasMatch: lit.length > 0 });
      for (from = to; plain[from] === " ";) from++;
    } while (from < plain.length);
    before += plain.length + 1;
  }
  return rows;
}

function takeApart(text: string): { plain: string; spans: Span[] } {
  const spans: Span[] = [];
  let plain = "";
  let style = "";
  for (const [at, part] of text.split(STYLE).entries()) {
    if (at % 2 === 1) style = part === RESET ? "" : style + part;
    else {
      if (style !== "") spans.push({ from: plain.length, to: plain.length + part.length, style });
      plain += part;
    }
  }
  return { plain, spans };
}

/** Where the row that begins at `from` ends. The spaces in its first `lead` characters are no place to break. */
function rowEnd(plain: string, from: number, room: number, lead: number): number {
  // Measuring only what could possibly fit keeps the cost of a long line linear.
  const ahead = plain.slice(from, from + room * 4 + 32).replace(/[\ud800-\udbff]$/, "");
  const fitting = sliceColumns(ahead, room) || String.fromCodePoint(plain.codePointAt(from) ?? 32);
  const end = Math.min(plain.length, from + fitting.length);
  if (end === plain.length || plain[end] === " ") return end;
  const space = fitting.lastIndexOf(" ");
  if (space <= lead) return end;
  // A word that no row could hold, such as a path or a sentence in Chinese, may as well start here.
  const word = ahead.slice(space + 1).split(" ", 1)[0]!;
  return displayWidth(word) > room - lead ? end : from + space;
}

function overlapping(spans: readonly Span[], from: number, to: number): Span[] {
  return spans.filter((span) => span.from < to && span.to > from);
}

function painted(plain: string, from: number, to: number, spans: readonly Span[]): string {
  const inner = spans.flatMap((span) => [span.from, span.to]).filter((edge) => edge > from && edge < to);
  let text = "";
  let start = from;
  for (const end of new Set([...inner.sort((a, b) => a - b), to])) {
    const style = overlapping(spans, start, end).map((span) => span.style).join("");
    text += style === "" ? plain.slice(start, end) : style + plain.slice(start, end) + RESET;
    start = end;
  }
  return text;
}
