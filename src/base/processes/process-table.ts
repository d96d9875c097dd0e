import { system } from "../system/current.ts";
import type { ProcessInfo, ProcessTable } from "../system/system.ts";

export type { ProcessInfo, ProcessTable };

let listsProcesses = false;

/** The processes of this machine. */
export const systemTable: ProcessTable = {
  ...system.processes,
  get(pid) {
    const found = system.processes.get(pid);
    // A `ps` that failed looks just like a process that has gone.
    if (!found && !system.looksAreCheap) listsProcesses = false;
    return found;
  },
};

/** Whether the process table can be read. In a sandbox it may not be, and a missing process then proves nothing. */
export function canListProcesses(): boolean {
  return listsProcesses ||= systemTable.get(Deno.pid) !== null;
}

/** Returns a function that looks several processes up at one moment. Where that takes `ps`, it is run once. */
export function processFinder(): (pid: number) => ProcessInfo | null {
  if (system.looksAreCheap) return systemTable.get;
  let all: Map<number, ProcessInfo> | undefined;
  // One that started after the listing is looked up by itself.
  return (pid) => (all ??= new Map(systemTable.all().map((each) => [each.pid, each]))).get(pid) ?? systemTable.get(pid);
}
