// Linux, read from /proc.
import { fileInfo, listFolder } from "../os/files.ts";
import type { Pipes, ProcessInfo, ProcessTable, System } from "./system.ts";

const OWNER_WRITES = 0o200;
const MS_PER_TICK = 10;

const procTable: ProcessTable = {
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

export const linux: System = {
  processes: procTable,
  looksAreCheap: true,
  countsChildren: true,
  commandLine: (pid) => readOrNull(`/proc/${pid}/cmdline`)?.split("\0") ?? [],
  filesBeingWritten: (pid) =>
    numberedEntries(`/proc/${pid}/fd`).flatMap((fd) => {
      const link = `/proc/${pid}/fd/${fd}`;
      // The link's own mode tells how the file was opened.
      return (fileInfo(link)?.mode ?? 0) & OWNER_WRITES ? linkOrNull(link) ?? [] : [];
    }),
  pipes: (pids) => new Map(pids.map((pid) => [pid, pipesOf(pid)])),
  workingFolders: () => numberedEntries("/proc").flatMap((pid) => linkOrNull(`/proc/${pid}/cwd`) ?? []),
  bootId: () => readOrNull("/proc/sys/kernel/random/boot_id")?.trim() ?? "",
  pidNamespace: () => linkOrNull("/proc/self/ns/pid") ?? "",
  // Host names stay put here, whereas copies of one image often share /etc/machine-id.
  machineId: () => "",
  lastingName: () => "",
  serviceManager: "systemd",
  cacheFolder: ".cache",
  hidesLoginsFromSsh: false,
  desktopNoticeCommand(title, body) {
    // Notification servers read the body as markup, and notify-send reads backslashes in it.
    const markup = body.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    return ["notify-send", "--app-name=agent-stream", "--", title, markup.replaceAll("\\", "\\\\")];
  },
  stayAwakeCommand: () => null,
};

function pipesOf(pid: number): Pipes {
  const targets = numberedEntries(`/proc/${pid}/fd`).map((fd) =>
    [`${fd}`, linkOrNull(`/proc/${pid}/fd/${fd}`) ?? ""] as const
  );
  return new Map(targets.filter(([, target]) => target.startsWith("pipe:")));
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

function linkOrNull(path: string): string | null {
  try {
    return Deno.readLinkSync(path);
  } catch {
    return null;
  }
}
