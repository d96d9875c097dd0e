// A filter, as in `exec > >(sort)`, holds output that is still to come. A daemon merely holds the pipe open.
import { listFolder } from "../os/files.ts";
import type { ProcessInfo } from "./process-table.ts";

/** The pipes that a process has open, by descriptor. Both ends of a pipe have one name. */
type Pipes = Map<string, string>;

/**
 * Of some processes, the pids of those that pass output on to this one: all that read a pipe, provided that one of them
 * writes to us. Empty where the system does not tell.
 */
export function findFilters(members: readonly ProcessInfo[]): Set<number> {
  const pids = [Deno.pid, ...members.map(({ pid }) => pid)];
  const pipes = Deno.build.os === "linux" ? new Map(pids.map((pid) => [pid, procPipes(pid)])) : lsofPipes(pids);
  const ours = new Set<string | undefined>(pipes.get(Deno.pid)?.values());
  const readers = pids.slice(1).filter((pid) => pipes.get(pid)?.has("0") && !ours.has(pipes.get(pid)!.get("0")));
  return new Set(readers.some((pid) => ours.has(pipes.get(pid)!.get("1"))) ? readers : []);
}

/** Reads what `lsof -F ftdn` prints on macOS, where each end of a pipe has an address and names that of the other. */
export function parseLsofPipes(output: string): Map<number, Pipes> {
  return new Map(
    output.split(/^p/m).slice(1).map((process) => {
      const files = [...process.matchAll(/^f(\d+)\ntPIPE\nd(\w+)(?:\nn->(\w+))?/gm)];
      return [parseInt(process), new Map(files.map(([, fd, ...ends]) => [fd!, ends.sort().join()]))];
    }),
  );
}

function lsofPipes(pids: readonly number[]): Map<number, Pipes> {
  try {
    const args = ["-nPw", "-F", "ftdn", "-p", pids.join()];
    return parseLsofPipes(new TextDecoder().decode(new Deno.Command("/usr/sbin/lsof", { args }).outputSync().stdout));
  } catch {
    return new Map();
  }
}

function procPipes(pid: number): Pipes {
  const pipes: Pipes = new Map();
  for (const { name } of listFolder(`/proc/${pid}/fd`)) {
    try {
      const target = Deno.readLinkSync(`/proc/${pid}/fd/${name}`);
      if (target.startsWith("pipe:")) pipes.set(name, target);
    } catch {
      // It has just been closed.
    }
  }
  return pipes;
}
