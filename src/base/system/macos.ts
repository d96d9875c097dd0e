// macOS, asked through its stock programs. The sandboxes of agents refuse `ps` and the boot id.
import { basename } from "../os/paths.ts";
import { psTable } from "./ps-table.ts";
import type { Pipes, System } from "./system.ts";

/** What to give `ioreg` for a listing that `parseMachineId` reads. */
export const IOREG_ARGS = ["-rd1", "-c", "IOPlatformExpertDevice"];

/** `standIns` is a folder whose programs take the place of Apple's. */
export function macos(standIns?: string): System {
  const locate = (path: string): string => standIns ? `${standIns}/${basename(path)}` : path;
  // Start times are compared as text, so every reader must get them in one language and time zone.
  const ps = (...args: string[]): string => output(locate("/bin/ps"), args, { LC_ALL: "C", TZ: "UTC" });
  const lsof = (...args: string[]): string => output(locate("/usr/sbin/lsof"), ["-nPw", ...args]);
  const captures = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map((match) => match[1]!);
  return {
    processes: psTable(ps),
    looksAreCheap: false,
    countsChildren: false,
    commandLine(pid) {
      return output(locate("/bin/ps"), ["-ww", "-o", "args=", "-p", String(pid)]).trim().split(" ").filter(Boolean);
    },
    filesBeingWritten: (pid) => captures(lsof("-p", String(pid), "-Fan"), /^a[wu]\nn(\/.*)$/gm),
    pipes: (pids) => parseLsofPipes(lsof("-F", "ftdn", "-p", pids.join())),
    workingFolders: () => captures(lsof("-d", "cwd", "-Fn"), /^n(\/.*)$/gm),
    bootId: () => output(locate("/usr/sbin/sysctl"), ["-n", "kern.bootsessionuuid"]).trim(),
    pidNamespace: () => "",
    machineId: () => parseMachineId(output(locate("/usr/sbin/ioreg"), IOREG_ARGS)),
    lastingName: () => output(locate("/usr/sbin/scutil"), ["--get", "LocalHostName"]).trim(),
    serviceManager: "launchd",
    cacheFolder: "Library/Caches",
    hidesLoginsFromSsh: true,
    desktopNoticeCommand(title, body) {
      const script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
      return ["osascript", ...script.flatMap((line) => ["-e", line]), `agent-stream: ${title}`, body];
    },
    stayAwakeCommand: (pid) => [locate("/usr/bin/caffeinate"), "-i", "-w", String(pid)],
  };
}

export function parseMachineId(listing: string): string {
  return /"IOPlatformUUID" = "([\w-]{1,64})"/.exec(listing)?.[1] ?? "";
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

/** What a program printed; nothing when it may not be started. */
function output(program: string, args: string[], env?: Record<string, string>): string {
  try {
    return new TextDecoder().decode(new Deno.Command(program, { args, env, stderr: "null" }).outputSync().stdout);
  } catch {
    return "";
  }
}
