// Which columns a width has room for, and the lines that they make.

import type { Paint } from "../theme/look.ts";
import { type Column, type ColumnName, COLUMNS, nowPaint, type TableContext } from "./columns.ts";
import type { RunRow } from "./run-tree.ts";
import { displayWidth, fitLineEnd, truncateColumns } from "../../base/text/width.ts";
import { isMachineRow, type RunEntry } from "../../monitor/entry.ts";
import { withEgg } from "./decorations.ts";
import { nowText } from "./now-text.ts";

export interface TablePlan {
  /** Shown whole, even if the row then overflows. */
  always: readonly ColumnName[];
  /** Added in this order while there is room. */
  wanted: readonly ColumnName[];
  /** Takes what is left, and is promised `fillLeast` before anything wanted. */
  fill: ColumnName;
  fillLeast: number;
  /** More for the fill, which the columns wanted after this one give way to. */
  fillWanted?: { width: number; after: ColumnName };
  /** The rows whose fill is never cut, and may run past the width. */
  overflows?: (entry: RunEntry) => boolean;
}

export interface Table {
  headings: string;
  /** The room that the fill was left. */
  fillWidth: number;
  /** `emphasis` replaces the paint of the names. The column `without` is left empty. */
  line(row: RunRow, emphasis?: Paint, without?: ColumnName): string;
}

/** Fits the columns to the content of `sample`. */
export function layOutTable(sample: readonly RunRow[], plan: TablePlan, context: TableContext): Table {
  const { look, width } = context;
  const gap = width < 100 ? " " : "  ";
  const widths = new Map<ColumnName, number>();
  let room = width;
  let fillLeast = plan.fillLeast;
  for (const name of [...plan.always, ...plan.wanted]) {
    const column: Column = COLUMNS[name];
    const content = sample.reduce((most, row) => {
      const text = column.text(row, context);
      return text === column.nothing ? most : Math.max(most, measure(text));
    }, 0);
    const natural = Math.max(content, displayWidth(column.heading(look)), column.least ?? 0);
    const needed = Math.min(natural, column.most?.(width) ?? Infinity);
    const replaced = column.replaces && widths.get(column.replaces);
    const left = room - needed + (replaced ?? -gap.length);
    const fits = plan.always.includes(name) || left >= fillLeast;
    if (name === plan.fillWanted?.after) fillLeast = Math.max(fillLeast, plan.fillWanted.width);
    if (content === 0 || !fits) continue;
    if (column.replaces) widths.delete(column.replaces);
    widths.set(name, needed);
    room = left;
  }
  if (room >= 3 || plan.overflows) widths.set(plan.fill, Math.max(3, room));
  const shown = (Object.keys(COLUMNS) as ColumnName[]).filter((name) => widths.has(name));
  // A machine's own row gives the rest of its width to the reason.
  const machineColumns = shown.filter((name) => ["machine", "ship", "state", "since"].includes(name));
  const cells = (content: (column: Column, name: ColumnName) => [string, Paint], entry?: RunEntry): string =>
    (entry && isMachineRow(entry) ? machineColumns : shown).map((name) => {
      const column: Column = COLUMNS[name];
      const [text, paint] = content(column, name);
      const room = widths.get(name)!;
      const shorten = column.keepsEnd ? fitLineEnd : truncateColumns;
      const isWhole = measure(text) <= room || (name === plan.fill && entry && plan.overflows?.(entry));
      const fitted = isWhole ? text : shorten(text, room, look.marks.ellipsis);
      if (name === "now" && entry) return withEgg(paint(fitted), room, entry, context.now, look);
      const padding = " ".repeat(Math.max(0, room - measure(fitted)));
      return column.right ? padding + paint(fitted) : paint(fitted) + padding;
    }).join(gap);
  return {
    headings: cells((column) => [column.heading(look), look.paint.dim]).trimEnd(),
    fillWidth: widths.get(plan.fill) ?? 0,
    line(row, emphasis, without): string {
      const { entry } = row;
      const line = cells((column, name) => [
        name === without ? "" : column.text(row, context),
        emphasis && ["label", "name", "project"].includes(name) ? emphasis : column.paint(entry, look),
      ], entry);
      if (!isMachineRow(entry) || plan.fill !== "now") return line.trimEnd();
      const why = reasonWithin(entry, width - measure(line) - gap.length, context);
      return line + gap + nowPaint(entry, look)(why);
    },
  };
}

/** A row's NOW text. Of a machine's silence it keeps the end, where ssh says what went wrong. */
export function reasonWithin(entry: RunEntry, room: number, { look, now }: Pick<TableContext, "look" | "now">): string {
  const shorten = entry.kind === "no signal" ? fitLineEnd : truncateColumns;
  return shorten(nowText(entry, now, look), room, look.marks.ellipsis);
}

const MOST_MEASURED = 2000;
const measured = new Map<string, number>();

/** `displayWidth` with a cache, since nearly every cell of a frame was in the last one too. */
function measure(text: string): number {
  if (measured.size > MOST_MEASURED) measured.clear();
  if (!measured.has(text)) measured.set(text, displayWidth(text));
  return measured.get(text)!;
}
