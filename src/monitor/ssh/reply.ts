// What the scripts print, read with no trust: the remote side may be broken, or not be ours.
import type { HostIdentity } from "../../base/processes/host-identity.ts";
import { parseProcStat } from "../../base/system/linux.ts";
import { parseMachineId } from "../../base/system/macos.ts";
import { parsePs } from "../../base/system/ps-table.ts";
import type { ProcessSource } from "../../base/system/remote-shell.ts";
import type { ProcessInfo } from "../../base/system/system.ts";
import { quoted } from "../../base/os/errors.ts";
import { type NameHolder, parseHolder } from "../../store/name-holders.ts";
import { GarbledReply } from "./frame.ts";

const MAX_HOLDERS = 1000;

export interface FileStat {
  /** Relative to the root, starting with `./`. */
  path: string;
  /** `closed` stands in for the state of a folder that may not be opened, and has that folder's times. */
  kind: "file" | "link" | "closed" | "other";
  modified: number;
  /** When the file itself last changed, which no copy can set back. */
  changed: number;
  inode: number;
  size: number;
  /** Tells one version of the file from another. */
  stamp: string;
}

export interface Half {
  checksum: string;
  files: FileStat[];
}

export interface Scan {
  now: number;
  split: number;
  root: string;
  /** A half that has not changed is absent. */
  halves: { old?: Half; new?: Half };
  /** Something in the root could not be listed. */
  partial: boolean;
  /** By position in the request. */
  heartbeats: Map<number, string>;
  heartbeatStats: FileStat[];
  /** The holders of names whose record is not in the root. They may be dead. */
  holders: NameHolder[];
  place: HostIdentity;
  /** Holds at least the remote shell itself, when processes were asked for and could be listed. */
  processes: ProcessInfo[];
  source: ProcessSource | undefined;
}

/** Lines grouped by their first word. */
function sections(reply: Uint8Array, root: string): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const line of new TextDecoder().decode(reply).split("\n")) {
    const space = line.indexOf(" ");
    const tag = space < 0 ? line : line.slice(0, space);
    const lines = found.get(tag) ?? found.set(tag, []).get(tag)!;
    lines.push(space < 0 ? "" : line.slice(space + 1));
  }
  if (found.has("notool")) throw new Error(`it has no ${quoted(found.get("notool")![0]!)} on its PATH`);
  if (found.has("noroot")) throw new NoRunsFolder(`there is no runs folder ${quoted(root)}`);
  if (found.has("noread")) throw new Error(`the runs folder ${quoted(root)} cannot be read`);
  return found;
}

/** The texts that `show` printed, by position. A file that was not read to its end is absent. */
function shownFiles(lines: readonly string[] = []): Map<number, string> {
  const parts = new Map<number, string[]>();
  const files = new Map<number, string>();
  for (const line of lines) {
    const space = line.indexOf(" ");
    const at = Number(space < 0 ? line : line.slice(0, space)) - 1;
    const soFar = parts.get(at) ?? parts.set(at, []).get(at)!;
    if (space >= 0) soFar.push(line.slice(space + 1));
    else files.set(at, soFar.splice(0).join("\n"));
  }
  return files;
}

/** A record's file is at most one folder down. Only what was asked for by name may lie elsewhere. */
const IN_ROOT = /^\.\/(?!\.\.\/)(?:[^/]+\/)?[^/]+$/;

function fileStats(lines: readonly string[] = [], place: RegExp = IN_ROOT): FileStat[] {
  return lines.map((line) => {
    const match = /^(\S+) (-?\d{1,11}) (\d{1,19}) (\d{1,20})\.(-?\d{1,11}) (.+)$/s.exec(line);
    if (!match || !place.test(match[6]!)) {
      throw new GarbledReply("the answer is garbled: its listing makes no sense");
    }
    const [, mode, seconds, size, inode, changed, path] = match;
    return {
      path: path!,
      kind: mode![0] === "-" ? "file" : mode![0] === "l" ? "link" : mode === "?" ? "closed" : "other",
      modified: Number(seconds) * 1000,
      changed: Number(changed) * 1000,
      inode: Number(inode),
      size: Number(size),
      stamp: line.slice(0, -path!.length),
    };
  });
}

export function parseScan(reply: Uint8Array, askedRoot: string): Scan {
  const found = sections(reply, askedRoot);
  const first = (tag: string): string => found.get(tag)?.[0] ?? "";
  const clock = /^(\d{1,11}) (\d{1,11})$/.exec(first("now"));
  if (!clock || !first("root").startsWith("/")) {
    throw new GarbledReply("the answer is garbled: it has no time or no folder");
  }
  const half = (name: string): Half | undefined => {
    const line = found.get("sum")?.find((each) => each.startsWith(`${name} `));
    return line === undefined
      ? undefined
      : { checksum: line.slice(name.length + 1, 100), files: fileStats(found.get(name)) };
  };
  return {
    now: Number(clock[1]) * 1000,
    split: Number(clock[2]),
    root: first("root"),
    halves: { old: half("old"), new: half("new") },
    partial: found.has("partial"),
    heartbeats: shownFiles(found.get("beat")),
    heartbeatStats: fileStats(found.get("beat-stat"), /^\.\//),
    holders: (found.get("held") ?? []).slice(0, MAX_HOLDERS).flatMap((line) => parseHolder(line) ?? []),
    place: {
      host: first("host"),
      boot: first("boot").slice("1 ".length),
      namespace: first("ns"),
      machine_id: parseMachineId(first("machine")),
    },
    source: (["proc", "ps"] as const).find((tag) => found.has(tag)),
    processes: [
      ...[...shownFiles(found.get("proc")).values()].flatMap((stat) => parseProcStat(stat) ?? []),
      ...parsePs((found.get("ps") ?? []).join("\n")),
    ],
  };
}

export function parseFetch(reply: Uint8Array, root: string): Map<number, string> {
  return shownFiles(sections(reply, root).get("file"));
}

export function parseRead(reply: Uint8Array): { size: number; bytes: Uint8Array } | null {
  if (reply.length === 0) return null;
  const end = reply.indexOf(0x0a);
  const size = new TextDecoder().decode(reply.subarray(0, Math.max(0, Math.min(end, 20))));
  if (!/^\d{1,15}$/.test(size)) throw new GarbledReply("the answer is garbled: it has no size");
  return { size: Number(size), bytes: reply.subarray(end + 1) };
}

/** The machine answered, and the root does not exist there. */
export class NoRunsFolder extends Error {}
