// A filter, as in `exec > >(sort)`, holds output that is still to come. A daemon merely holds the pipe open.
import { system } from "../system/current.ts";
import type { ProcessInfo } from "./process-table.ts";

/**
 * Of some processes, the pids of those that pass output on to this one: all that read a pipe, provided that one of them
 * writes to us. Empty where the system does not tell.
 */
export function findFilters(members: readonly ProcessInfo[]): Set<number> {
  const pids = [Deno.pid, ...members.map(({ pid }) => pid)];
  const pipes = system.pipes(pids);
  const ours = new Set<string | undefined>(pipes.get(Deno.pid)?.values());
  const readers = pids.slice(1).filter((pid) => pipes.get(pid)?.has("0") && !ours.has(pipes.get(pid)!.get("0")));
  return new Set(readers.some((pid) => ours.has(pipes.get(pid)!.get("1"))) ? readers : []);
}
