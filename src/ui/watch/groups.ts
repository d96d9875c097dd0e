// A board's rows under a heading for each machine.

import type { Health } from "../../model/health/health.ts";
import { isMachineRow, isOver, mostUrgent, type Overview, type RunEntry } from "../../monitor/entry.ts";
import type { Machine } from "../../monitor/machine.ts";
import { healthStyle } from "../cards/health-style.ts";
import { cleanLine, drawRule, separated } from "../cards/layout.ts";
import { displayWidth, truncateColumns } from "../../base/text/width.ts";
import type { Look } from "../theme/look.ts";
import { nestRuns, type RunRow } from "./run-tree.ts";

export interface MachineGroup {
  entry?: undefined;
  machine: Machine;
  /** Of all its runs, whether or not they have a row. */
  health: Health | null;
  open: number;
  ended: number;
  /** Whether it has answered, so that the counts mean something. */
  answers: boolean;
  hasRows: boolean;
}

export type ListLine = RunRow | MachineGroup;

const pastCounts = new WeakMap<Overview["history"], Map<Machine, RunEntry[]>>();

/**
 * The entries in order, children under their parents. When `grouped`, each machine has a heading; otherwise only a
 * machine with no row at all gets one, at the end.
 */
export function groupRuns(
  entries: readonly RunEntry[],
  overview: Overview,
  machines: readonly Machine[],
  grouped: boolean,
): ListLine[] {
  if (machines.length === 0) return nestRuns(entries);
  if (!pastCounts.has(overview.history)) pastCounts.set(overview.history, byMachine(overview.history.filter(isOver)));
  const [shown, current] = [byMachine(entries), byMachine(overview.current)];
  const groups = machines.map((machine): MachineGroup => {
    const own = current.get(machine) ?? [];
    const runs = own.filter(({ kind }) => kind === "run");
    const open = runs.filter((run) => run.open).length;
    const ended = runs.filter(isOver).length + (pastCounts.get(overview.history)!.get(machine)?.length ?? 0) +
      (overview.folded?.get(machine)?.runs ?? 0);
    const answers = !own.some(isMachineRow);
    return { machine, health: mostUrgent(own), open, ended, answers, hasRows: shown.has(machine) };
  });
  if (!grouped) return [...nestRuns(entries), ...groups.filter(({ hasRows }) => !hasRows)];
  const ownRowFirst = (a: RunEntry, b: RunEntry): number => Number(isMachineRow(b)) - Number(isMachineRow(a));
  return groups.flatMap((group) => [group, ...nestRuns(shown.get(group.machine)?.sort(ownRowFirst) ?? [])]);
}

function byMachine(entries: readonly RunEntry[]): Map<Machine, RunEntry[]> {
  return Map.groupBy(entries, ({ machine }) => machine);
}

/** Whether the selection can rest on a line: a run, or the heading of a machine that has no rows. */
export function isSelectable(line: ListLine): boolean {
  return line.entry !== undefined || !line.hasRows;
}

export function lineKey(line: ListLine): string {
  return line.entry ? line.entry.key : `group ${line.machine.name}`;
}

export function runRows(lines: readonly ListLine[]): RunRow[] {
  return lines.filter((line) => line.entry !== undefined);
}

/** `NAME  ~ blocked  3 open · 12 ended ────`. The health is the last thing to be cut. */
export function groupHeading(
  { machine, health, open, ended, answers }: MachineGroup,
  look: Look,
  width: number,
): string {
  const { accent, dim } = look.paint;
  const style = health && healthStyle(health, look);
  const alarm = style ? ` ${style.paint(`${style.mark} ${style.brief}`)}` : "";
  const lead = accent(truncateColumns(cleanLine(machine.name), width - displayWidth(alarm), look.marks.ellipsis)) +
    alarm;
  const counts = open + ended === 0 ? "no runs" : separated(look, `${open} open`, `${ended} ended`);
  const text = answers && displayWidth(lead + counts) + 2 <= width ? `${lead}  ${dim(counts)}` : lead;
  const room = width - displayWidth(text) - 1;
  return room > 0 ? `${text} ${drawRule(look, room)}` : text;
}
