// The process table of macOS, read with Apple's `ps`.
import type { ProcessInfo, ProcessTable } from "./system.ts";

/** A younger process may be between its fork and its exec, and so still have its parent's variables. */
const SETTLED_MS = 2000;
/** More than this many are asked for by listing every process. */
const MAX_NAMED_PIDS = 100;

/** The columns that `parsePs` reads. */
export const PS_COLUMNS = ["pid", "ppid", "pgid", "stat", "time", "lstart"].flatMap((name) => ["-o", `${name}=`]);

export function parsePs(output: string): ProcessInfo[] {
  return output.split("\n").flatMap((line) => {
    const [pid, parent, group, state, time, ...started] = line.trim().split(/\s+/);
    if (!time || state!.startsWith("Z")) return [];
    const [clock = "", days = 0] = time.split("-").reverse();
    const seconds = clock.split(":").reduce((sum, part) => sum * 60 + Number(part), 0) + Number(days) * 86_400;
    const ids = { pid: Number(pid), parent: Number(parent), group: Number(group) };
    return [{
      ...ids,
      started: started.join(" "),
      suspended: state!.startsWith("T"),
      cpuMs: Math.round(seconds * 1000),
    }];
  });
}

/** `ps` runs that program and gives what it printed. */
export function psTable(ps: (...args: string[]) => string): ProcessTable {
  let listed = new Map<number, string>();
  /** By name and then pid. Environments are long, so that of a settled process is read only once. */
  const variables = new Map<string, Map<number, { value: string | null; lastsFor: string | undefined }>>();

  function commands(pids: readonly number[], ...flags: string[]): Map<number, string> {
    if (pids.length === 0) return new Map();
    const selection = pids.length > MAX_NAMED_PIDS ? ["-A"] : ["-p", pids.join()];
    const lines = ps(...flags, "-ww", ...selection, "-o", "pid=", "-o", "args=").matchAll(/^ *(\d+) (.*)$/gm);
    return new Map([...lines].map(([, pid, text]) => [Number(pid), text!]));
  }

  function variable(pid: number, name: string): string | null {
    const known = variables.get(name) ?? variables.set(name, new Map()).get(name)!;
    if (known.has(pid)) return known.get(pid)!.value;
    const pids = [...new Set([pid, ...listed.keys()])].filter((each) => !known.has(each));
    const entry = ` ${name}=`;
    const whole = commands(pids, "-E");
    // -E prints the variables straight after the arguments, and an argument must not pass for one.
    const bare = commands(pids.filter((each) => whole.get(each)?.includes(entry)));
    for (const each of pids) {
      const [text = "", args = ""] = [whole.get(each), bare.get(each)];
      const value = text.slice(text.startsWith(args) ? args.length : 0).split(entry)[1]?.split(" ")[0] ?? null;
      const isSettled = text !== "" && Date.now() - Date.parse(`${listed.get(each)} UTC`) > SETTLED_MS;
      known.set(each, { value, lastsFor: isSettled ? listed.get(each) : undefined });
    }
    return known.get(pid)!.value;
  }

  return {
    all() {
      const all = parsePs(ps("-A", ...PS_COLUMNS));
      listed = new Map(all.map(({ pid, started }) => [pid, started]));
      for (const known of variables.values()) {
        for (const [pid, { lastsFor }] of known) if (!lastsFor || lastsFor !== listed.get(pid)) known.delete(pid);
      }
      return all;
    },
    get: (pid) => parsePs(ps("-p", String(pid), ...PS_COLUMNS))[0] ?? null,
    children: () => null,
    variable,
    ioBytes: () => 0,
  };
}
