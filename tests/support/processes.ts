/** Looks at real processes through `ps`, so tests judge the product without using its own process code. */

export interface ProcessRow {
  pid: number;
  parent: number;
  command: string;
}

/** Zombies are left out: in a container nobody may ever reap them. */
export function liveProcesses(): ProcessRow[] {
  const { stdout } = new Deno.Command("ps", { args: ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="] }).outputSync();
  return new TextDecoder().decode(stdout).split("\n").flatMap((line) => {
    const [, pid, parent, status, command = ""] = line.match(/^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/) ?? [];
    return status && !status.startsWith("Z") ? [{ pid: Number(pid), parent: Number(parent), command }] : [];
  });
}

export function isAlive(pid: number): boolean {
  return liveProcesses().some((row) => row.pid === pid);
}

export function descendants(pid: number, rows = liveProcesses()): ProcessRow[] {
  return rows.filter((row) => row.parent === pid).flatMap((row) => [row, ...descendants(row.pid, rows)]);
}

/** Signals one process; one that has already gone is fine. */
export function signal(pid: number, name: Deno.Signal): void {
  try {
    Deno.kill(pid, name);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

export function killTree(pid: number): void {
  for (const each of [pid, ...descendants(pid).map((row) => row.pid)]) signal(each, "SIGKILL");
}
