import { isAlarm } from "../../model/health/health.ts";
import { entryAssurance, isMachineRow, type Overview, type RunEntry } from "../../monitor/entry.ts";
import type { Machine } from "../../monitor/machine.ts";
import { layOutTable, type Table, type TablePlan } from "./table-layout.ts";
import { type ColumnName, nowPaint, type TableContext } from "./columns.ts";
import { groupHeading, groupRuns, type ListLine, runRows } from "./groups.ts";
import { heading } from "./heading.ts";
import { nestRuns, type RunRow } from "./run-tree.ts";
import { displayWidth, wrap } from "../../base/text/width.ts";
import { nowText } from "./now-text.ts";

const WANTED = ["name", "project", "elapsed", "plan", "ship", "gauge", "cost", "tokens", "agent", "task"] as const;
const LIST_WANTED = ["machine", "projectName", "elapsed", "plan", "gauge", "cost", "agent", "tokens", "ship"] as const;

/** The share of a line that the cause of an alarm may take from the other columns. */
const CAUSE_SHARE = 0.62;

/**
 * Prints headings and a row for each entry. The RUN column is never cut, so that it can be given to other commands.
 * Scripts read a piped table, so that has whole ids, the project and exactly one line for each entry.
 */
export function printedTable(entries: readonly RunEntry[], context: TableContext, isPiped: boolean = false): string {
  const { width, now, look } = context;
  const rows = nestRuns(entries);
  const longestCause = entries.filter(hasCause)
    .reduce((most, entry) => Math.max(most, displayWidth(nowText(entry, now, look))), 0);
  const names: ColumnName[] = isPiped ? ["handle", "title", "projectName"] : ["shortHandle", "title"];
  const table = layOutTable(rows, {
    always: ["state", "since", ...names, ...width < 80 ? [] : ["changes"] as const],
    wanted: LIST_WANTED.filter((name) => !names.includes(name)),
    fill: "now",
    fillLeast: Math.floor(Math.max(width / 4, Math.min(longestCause, width * CAUSE_SHARE))),
    overflows: isPiped ? hasCause : undefined,
  }, context);
  const lines = rows.flatMap((row) => isPiped ? table.line(row) : withWholeCause(row, table, context));
  return `${[table.headings, ...lines].join("\n")}\n`;
}

function hasCause(entry: RunEntry): boolean {
  return isAlarm(entry.health) || entry.health === "unknown" || entryAssurance(entry) === "doubted";
}

/** A cause that does not fit its row goes whole beneath it. */
function withWholeCause(row: RunRow, table: Table, { width, now, look }: TableContext): string[] {
  const cause = hasCause(row.entry) && !isMachineRow(row.entry) ? nowText(row.entry, now, look) : "";
  if (displayWidth(cause) <= table.fillWidth) return [table.line(row)];
  const lines = wrap(cause, width - 4).map((line) => `    ${nowPaint(row.entry, look)(line)}`);
  return [table.line(row, undefined, "now"), ...lines];
}

function formatTable(lines: readonly ListLine[], context: TableContext): string {
  const rows = runRows(lines);
  const isGrouped = rows.length < lines.length;
  const plan: TablePlan = {
    always: ["state", "since", "handle"],
    wanted: isGrouped ? WANTED : ["machine", ...WANTED],
    fill: "now",
    fillLeast: context.width < 80 ? 10 : Math.floor(context.width / 4),
  };
  const table = layOutTable(rows, plan, context);
  const { look, width } = context;
  const printed = lines.map((line) => line.entry ? table.line(line) : groupHeading(line, look, width));
  return `${[...rows.length > 0 ? [table.headings] : [], ...printed].join("\n")}\n`;
}

/** What `--once` prints. A board gives its `machines`, and is grouped by them. */
export function printedList(
  overview: Overview,
  places: readonly string[],
  context: TableContext,
  machines: readonly Machine[] = [],
): string {
  const lines = groupRuns([...overview.current, ...overview.history], overview, machines, true);
  const top = heading(overview, places, context).filter(Boolean).join("\n");
  return `${top}\n${lines.length === 0 ? "no runs\n" : `\n${formatTable(lines, context)}`}`;
}
