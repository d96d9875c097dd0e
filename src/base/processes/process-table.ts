import { listFolder } from "../os/files.ts";

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** When it started, in the system's own terms. With the pid it names one process, even after the pid is reused. */
  started: string;
  suspended: boolean;
  /** CPU time of the process, and on Linux also of the children it has waited for. */
  cpuMs: number;
}

/** The living processes of this machine. Zombies are left out: they can do nothing more. */
export interface ProcessTable {
  all(): ProcessInfo[];
  get(pid: number): ProcessInfo | null;
  /** A process's children, where that is much cheaper than `all`; else null. */
  children(pid: number): number[] | null;
  /** The value that a variable had when the process started, where the system tells. */
  variable(pid: number, name: string): string | null;
  /** Bytes read and written so far, where the system tells. */
  ioBytes(pid: number): number;
}

const MS_PER_TICK = 10;

/** The process table of Linux, read from /proc. */
export const procTable: ProcessTable = {
  all: () => numberedEntries("/proc").flatMap((pid) => procTable.get(pid) ?? []),
  get: (pid) => parseProcStat(readOrNull(`/proc/${pid}/stat`) ?? ""),
  children(pid) {
    const lists = numberedEntries(`/proc/${pid}/task`).map((task) => readOrNull(`/proc/${pid}/task/${task}/children`));
    if (lists.length > 0 && lists.every((list) => list === null)) return null;
    return lists.join(" ").split(" ").filter(Boolean).map(Number);
  },
  variable: (pid, name) =>
    readOrNull(`/proc/${pid}/environ`)?.split("\0").find((entry) => entry.startsWith(`${name}=`))
      ?.slice(name.length + 1) ?? null,
  ioBytes(pid) {
    const [, read = 0, written = 0] = /rchar: (\d+)\nwchar: (\d+)/.exec(readOrNull(`/proc/${pid}/io`) ?? "") ?? [];
    return Number(read) + Number(written);
  },
};

export function parseProcStat(stat: string): ProcessInfo | null {
  // The program's name comes second, in parentheses, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!fields[19] || fields[0] === "Z" || fields[0] === "X") return null;
  return {
    pid: parseInt(stat),
    parent: Number(fields[1]),
    group: Number(fields[2]),
    started: fields[19],
    suspended: /[Tt]/.test(fields[0]!),
    cpuMs: fields.slice(11, 15).reduce((ticks, field) => ticks + Number(field), 0) * MS_PER_TICK,
  };
}

/** The process table of macOS, and of anything else with a POSIX `ps`. */
export const psTable: ProcessTable = {
  all: () => ps("-A"),
  get: (pid) => ps("-p", String(pid))[0] ?? null,
  children: () => null,
  variable: () => null,
  ioBytes: () => 0,
};

export const systemTable: ProcessTable = Deno.build.os === "linux" ? procTable : psTable;

let listsProcesses = false;

/** Whether the process table can be read. In a sandbox it may not be, and a missing process then proves nothing. */
export function canListProcesses(): boolean {
  return listsProcesses ||= systemTable.get(Deno.pid) !== null;
}

/** Returns a function that looks several processes up at one moment. Where that takes `ps`, it is run once. */
export function processFinder(): (pid: number) => ProcessInfo | null {
  if (systemTable === procTable) return procTable.get;
  let all: Map<number, ProcessInfo> | undefined;
  // One that started after the listing is looked up by itself.
  return (pid) => (all ??= new Map(psTable.all().map((each) => [each.pid, each]))).get(pid) ?? psTable.get(pid);
}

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

function ps(...selection: string[]): ProcessInfo[] {
  // Start times are compared as text, so every reader must get them in one language and time zone.
  const env = { LC_ALL: "C", TZ: "UTC" };
  try {
    const { stdout } = new Deno.Command("/bin/ps", { args: [...selection, ...PS_COLUMNS], env }).outputSync();
    return parsePs(new TextDecoder().decode(stdout));
  } catch {
    listsProcesses = false;
    return [];
  }
}

function numberedEntries(folder: string): number[] {
  return listFolder(folder).map(({ name }) => Number(name)).filter(Number.isInteger);
}

function readOrNull(path: string): string | null {
  try {
    return Deno.readTextFileSync(path);
  } catch {
    return null;
  }
}
