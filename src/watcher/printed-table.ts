import type { Overview, RunEntry } from "../machines/entry.ts";
import type { PaneContext } from "../pane/context.ts";
import { layOut, type TablePlan } from "./columns.ts";
import { heading } from "./heading.ts";
import { nest } from "./nesting.ts";
import type { LookOf } from "./run-looks.ts";

export interface PrintContext extends PaneContext {
  now: number;
  lookOf?: LookOf;
}

/** Headings and a row for each entry. The RUN column is never cut, so that it can be given to other commands. */
export function printedTable(entries: readonly RunEntry[], context: PrintContext): string {
  const rows = nest(entries);
  const plan: TablePlan = {
    always: ["state", "since", "handle"],
    wanted: ["machine", "name", "project", "elapsed", "plan", "ship", "gauge", "cost", "tokens", "agent", "task"],
    fill: "now",
    fillLeast: context.width < 80 ? 10 : Math.floor(context.width / 4),
  };
  const table = layOut(rows, plan, context);
  return `${[table.headings, ...rows.map((row) => table.line(row))].join("\n")}\n`;
}

/** What `watch --once` prints. */
export function printedFleet(overview: Overview, places: readonly string[], context: PrintContext): string {
  const entries = [...overview.current, ...overview.history];
  const top = heading(overview, places, context).filter(Boolean).join("\n");
  return `${top}\n${entries.length === 0 ? "no runs\n" : `\n${printedTable(entries, context)}`}`;
}
