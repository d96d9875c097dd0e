import type { Overview, RunEntry } from "../../monitor/entry.ts";
import type { Machine } from "../../monitor/machine.ts";
import { layOutTable, type TableContext, type TablePlan } from "./columns.ts";
import { groupHeading, groupRuns, type ListLine, runRows } from "./groups.ts";
import { heading } from "./heading.ts";
import { nestRuns } from "./run-tree.ts";

const WANTED = ["name", "project", "elapsed", "plan", "ship", "gauge", "cost", "tokens", "agent", "task"] as const;

/** Prints headings and a row for each entry. The RUN column is never cut, so that it can be given to other commands. */
export function printedTable(entries: readonly RunEntry[], context: TableContext): string {
  return formatTable(nestRuns(entries), context);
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
