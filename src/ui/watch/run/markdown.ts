// Prose drawn as markdown. The library only parses: every byte that reaches the terminal is cleaned and painted here.

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { sanitise } from "../../../base/text/sanitise.ts";
import { type DrawContext, drawRule } from "../../cards/layout.ts";
import { displayWidth, padEnd, padStart } from "../../../base/text/width.ts";
import { type Paint, unpainted } from "../../theme/look.ts";
import { type Block, plainProse, type ProseLine, type ProseStyle } from "./blocks.ts";
import { inlineText } from "./markdown-inline.ts";
import { expandTabs, type StyledLine, wrapLines } from "./wrap-lines.ts";

/** Parsing can take quadratic time, so a longer line stays plain and a longer stretch is parsed in parts. */
const MAX_LINE = 4000;
const MAX_PART = 32_000;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){12}/;
const GAP = "  ";
/** A column is never squeezed below this. A table that needs it is listed instead. */
const MIN_COLUMN = 12;
const BLANK: StyledLine = { text: "", hang: "" };

interface Canvas extends DrawContext {
  /** For text that has no style of its own. */
  base: Paint;
}

export const markdownProse: ProseStyle = (stretch, reasoning, context) => {
  const canvas = { ...context, base: reasoning ? context.look.paint.think : unpainted };
  return splitStretch(stretch).flatMap((part) =>
    (isParsable(part[0]!) && markdownBlocks(part, canvas)) || plainProse(part, reasoning, context)
  );
};

function isParsable({ text }: ProseLine): boolean {
  return text.length <= MAX_LINE && !DEEP_NESTING.test(text);
}

function splitStretch(stretch: readonly ProseLine[]): ProseLine[][] {
  const parts: ProseLine[][] = [];
  for (const line of stretch) {
    const first = parts.at(-1)?.[0];
    if (first && isParsable(first) && isParsable(line) && line.offset - first.offset < MAX_PART) {
      parts.at(-1)!.push(line);
    } else parts.push([line]);
  }
  return parts;
}

/** A block for each top-level element, at the offset of its first line. Null if the text cannot be parsed. */
function markdownBlocks(part: readonly ProseLine[], canvas: Canvas): Block[] | null {
  const source = part.map(({ text }) => `${text}\n`).join("");
  let tokens: Token[];
  try {
    tokens = new Lexer({ gfm: true }).blockTokens(source);
  } catch {
    return null;
  }
  const starts = new Map<number, Token[]>();
  let line = 0;
  for (const token of tokens) {
    // The gap after an element begins on that element's last line.
    const at = line + Number(token.type === "space" && starts.size > 0);
    const { offset } = part[Math.min(at, part.length - 1)]!;
    line += newlines(token.raw);
    if (token.type === "space" && newlines(token.raw) < 2 && starts.size > 0) continue;
    starts.set(offset, [...starts.get(offset) ?? [], token]);
  }
  return [...starts].map(([offset, group]) => ({ offset, lines: () => orBlank(tokenLines(group, canvas)) }));
}

function newlines(text: string): number {
  return text.split("\n").length - 1;
}

function orBlank(lines: StyledLine[]): StyledLine[] {
  return lines.length > 0 ? lines : [BLANK];
}

function tokenLines(tokens: readonly Token[], canvas: Canvas): StyledLine[] {
  return tokens.flatMap((token) => elementLines(token as MarkedToken, canvas));
}

function elementLines(token: MarkedToken, canvas: Canvas): StyledLine[] {
  const { look, width, base } = canvas;
  const { paint, marks } = look;
  const side = `${paint.dim(marks.side)} `;
  switch (token.type) {
    case "space":
      return [BLANK];
    case "heading":
      return split(
        inlineText(token.text, token.depth > 2 ? paint.title : (text) => paint.title(paint.accent(text)), look),
      );
    case "paragraph":
    case "text":
      return split(inlineText(token.text, base, look));
    case "code":
      return verbatim(token.text, paint.accent).map(({ text }) => ({ text: `  ${text}`, hang: "    " }));
    case "blockquote":
      return nested(token.tokens, side, side, { ...canvas, base: paint.dim });
    case "list":
      return listLines(token, canvas);
    case "table":
      return tableLines(token, base, canvas);
    case "hr":
      return [{ text: drawRule(look, Math.max(1, Math.min(width, 40))), hang: "" }];
    case "checkbox":
      return [];
    default:
      return verbatim(token.raw.trimEnd(), base);
  }
}

function listLines({ items, ordered, start, loose }: Tokens.List, canvas: Canvas): StyledLine[] {
  const { paint, marks, capabilities } = canvas.look;
  return items.flatMap((item, at) => {
    const bullet = ordered ? `${Number(start) + at}.` : capabilities.unicode ? "•" : "-";
    const box = !item.task ? "" : item.checked ? `[${paint.ok(marks.done)}] ` : "[ ] ";
    const lead = `${paint.dim(bullet)} ${box}`;
    const lines = nested(item.tokens, lead, " ".repeat(displayWidth(lead)), canvas);
    return loose && at > 0 ? [BLANK, ...lines] : lines;
  });
}

/** Elements inside another, with `lead` before their first row and `indent` before the rest. */
function nested(tokens: readonly Token[], lead: string, indent: string, canvas: Canvas): StyledLine[] {
  const inner = tokens.filter((token) => token.type !== "space" || newlines(token.raw) > 1);
  return orBlank(tokenLines(inner, { ...canvas, width: canvas.width - displayWidth(lead) }))
    .map(({ text, hang }, at) => ({ text: (at === 0 ? lead : indent) + text, hang: indent + hang }));
}

function split(painted: string): StyledLine[] {
  return painted.split("\n").map((text) => ({ text, hang: "" }));
}

function verbatim(text: string, paint: Paint): StyledLine[] {
  return sanitise(text).split("\n").map((line) => ({ text: paint(expandTabs(line)), hang: "" }));
}

/** A table in columns, wrapping its widest cells; on a screen too narrow for that, one labelled line for each cell. */
function tableLines(table: Tokens.Table, base: Paint, { look, width }: DrawContext): StyledLine[] {
  const cells = (row: Tokens.TableCell[], paint: Paint): string[] =>
    row.map(({ text }) => inlineText(text, paint, look).replaceAll("\n", " "));
  const header = cells(table.header, look.paint.title);
  const rows = table.rows.map((row) => cells(row, base));
  const natural = header.map((_, at) => Math.max(1, ...[header, ...rows].map((row) => displayWidth(row[at] ?? ""))));
  const widths = squeezed(natural, width - GAP.length * (header.length - 1));
  if (!widths) return rows.length === 0 ? header.map(asLine) : listed(header, rows);
  const rule = widths.map((columns) => drawRule(look, columns));
  return [header, rule, ...rows].flatMap((row) => rowLines(row, widths, table.align)).map(asLine);
}

function squeezed(natural: readonly number[], room: number): number[] | null {
  for (let most = Math.max(room, MIN_COLUMN); most >= MIN_COLUMN; most--) {
    const widths = natural.map((columns) => Math.min(columns, most));
    if (widths.reduce((sum, columns) => sum + columns, 0) <= room) return widths;
  }
  return null;
}

function rowLines(row: readonly string[], widths: readonly number[], align: Tokens.Table["align"]): string[] {
  const wrapped = widths.map((columns, at) => wrapLines([{ text: row[at] ?? "", hang: "" }], columns));
  return Array.from(
    { length: Math.max(...wrapped.map(({ length }) => length)) },
    (_, line) =>
      wrapped.map((cell, at) => (align[at] === "right" ? padStart : padEnd)(cell[line]?.text ?? "", widths[at]!))
        .join(GAP).trimEnd(),
  );
}

function listed(header: readonly string[], rows: readonly string[][]): StyledLine[] {
  return rows.flatMap((row) => ["", ...row.map((cell, at) => `${header[at]}: ${cell}`)]).slice(1).map(asLine);
}

function asLine(text: string): StyledLine {
  return { text, hang: GAP };
}
