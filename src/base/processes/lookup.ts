// Questions about one process: its relatives, its command line, and whether it is still the same one.
import { system } from "../system/current.ts";
import { type ProcessInfo, systemTable } from "./process-table.ts";
import type { ProcessId } from "./process-tree.ts";

const MAX_DEPTH = 32;

/** A process, its parent, and so on up. */
export function* ancestry(pid: number): Generator<ProcessInfo> {
  for (let depth = 0, each; depth < MAX_DEPTH && pid > 0 && (each = systemTable.get(pid)); depth++) {
    yield each;
    pid = each.parent;
  }
}

export function listChildren(pid: number): number[] {
  return systemTable.children(pid) ?? systemTable.all().filter(({ parent }) => parent === pid).map(({ pid }) => pid);
}

/** A process as it is now. One that has gone gets a start time that no later process matches. */
export function identifyProcess(pid: number): ProcessId {
  return { pid, started: systemTable.get(pid)?.started ?? "" };
}

export function isSameProcess(a: ProcessId, b: ProcessId | null): boolean {
  return a.pid === b?.pid && a.started === b.started;
}

export function isRunning(id: ProcessId): boolean {
  return isSameProcess(id, systemTable.get(id.pid));
}

export function commandLine(pid: number): string[] {
  return system.commandLine(pid);
}
