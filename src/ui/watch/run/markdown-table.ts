import type { Tokens } from "marked";
import type { DrawContext } from "../../cards/layout.ts";
import { displayWidth, padEnd, padStart } from "../../../base/text/width.ts";
import type { Paint } from "../../theme/look.ts";
import { inlineText } from "./markdown-inline.ts";
import { type StyledLine, wrapLines } from "./wrap-lines.ts";

const GAP = "  ";
/** A column is never squeezed below this. A table that needs it is listed instead. */
const MIN_COLUMN = 12;

/** A table in columns, wrapping its widest cells; on a screen too narrow for that, one labelled line for each cell. */
export function tableLines(table: Tokens.Table, base: Paint, { look, width }: DrawContext): StyledLine[] {
  const cells = (row: Tokens.TableCell[], paint: Paint): string[] =>
    row.map(({ text }) => inlineText(text, paint, look).replaceAll("\n", " "));
  const header = cells(table.header, look.paint.title);
  const rows = table.rows.map((row) => cells(row, base));
  const natural = header.map((_, at) => Math.max(1, ...[header, ...rows].map((row) => displayWidth(row[at] ?? ""))));
  const widths = squeezed(natural, width - GAP.length * (header.length - 1));
  if (!widths) return rows.length === 0 ? header.map(asLine) : listed(header, rows);
  const rule = widths.map((columns) => look.paint.dim(look.marks.rule.repeat(columns)));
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
