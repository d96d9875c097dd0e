import { recorderStatus } from "../model/health/heartbeat.ts";
import type { Pulse } from "../model/health/judge.ts";
import { thisPlace } from "../base/processes/host-identity.ts";
import { processFinder } from "../base/processes/process-table.ts";
import { readHeartbeat } from "../store/record/heartbeat-file.ts";
import { isRecord, MAX_FILE_BYTES, pathOf } from "../store/record/layout.ts";
import { readPart } from "../base/os/read-part.ts";
import { entriesOf, inspect, readRegularFile } from "../base/os/files.ts";
import { type FilePart, isSettled, type Machine, type ReadableFile, type Report, type Sighting } from "./machine.ts";
import { sight, unreadable } from "./record-snapshot.ts";

/** Settled records hardly ever change, so each poll looks at this many of them in turn. */
const SETTLED_PER_POLL = 100;
/** Two changes can share a modification time, so one this recent is not trusted to be the last. */
const MTIME_DOUBT_MS = 1500;
/** For this long, a folder with no usable state may be a record that is still being set up. */
const SETTING_UP_MS = 60_000;

interface Known {
  /** Tells one version of the state file from another. */
  stamp: string;
  /** Null for a folder that is not a record. */
  sighting: Sighting | null;
}

export interface LocalOptions {
  name?: string;
  keepsJson?: boolean;
}

/** The records on this computer. Each root is a record, or a folder of records. */
export class LocalMachine implements Machine {
  readonly name: string | null;
  readonly roots: readonly string[];
  readonly pollMs = 1000;
  readonly remote = null;
  readonly #keepsJson: boolean;
  readonly #known = new Map<string, Known>();
  /** The folders that are looked at on every poll. */
  readonly #watched = new Set<string>();
  #folders: string[] = [];
  #listing: string | null = null;
  #turn = 0;
  #settled: Sighting[] | null = null;

  constructor(roots: readonly string[], { name, keepsJson = false }: LocalOptions = {}) {
    this.roots = roots;
    this.name = name ?? null;
    this.#keepsJson = keepsJson;
  }

  poll(): Promise<Report> {
    const now = Date.now();
    this.#list(now);
    const due = new Set(this.#watched);
    for (let count = Math.min(SETTLED_PER_POLL, this.#folders.length); count > 0; count--) {
      due.add(this.#folders[this.#turn++ % this.#folders.length]!);
    }
    const find = processFinder();
    const live: Sighting[] = [];
    for (const dir of due) {
      const sighting = this.#look(dir, now, find);
      if (sighting && !isSettled(sighting)) live.push(sighting);
    }
    this.#settled ??= [...this.#known.values()].flatMap(({ sighting }) =>
      sighting && isSettled(sighting) ? sighting : []
    );
    return Promise.resolve({ now, live, settled: this.#settled });
  }

  read(dir: string, file: ReadableFile, offset: number, length: number): Promise<FilePart | null> {
    return Promise.resolve(readPart(pathOf(dir, file), offset, length));
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  /** Reads the roots again, but only if one has changed. */
  #list(now: number): void {
    const times = this.roots.map((root) => inspect(`${root}/.`)?.mtime?.getTime() ?? 0);
    const listing = times.join();
    if (listing === this.#listing) return;
    this.#listing = times.some((time) => Math.abs(now - time) < MTIME_DOUBT_MS) ? null : listing;
    const folders = new Set(
      this.roots.flatMap((root) =>
        isRecord(root) ? root : entriesOf(root).flatMap(({ name, isFile }) => isFile ? [] : `${root}/${name}`)
      ),
    );
    for (const dir of folders) if (!this.#known.has(dir)) this.#watched.add(dir);
    for (const dir of this.#known.keys()) {
      if (folders.has(dir)) continue;
      this.#known.delete(dir);
      this.#watched.delete(dir);
      this.#settled = null;
    }
    this.#folders = [...folders];
  }

  #look(dir: string, now: number, find: ReturnType<typeof processFinder>): Sighting | null {
    const before = this.#known.get(dir);
    let known = this.#readState(dir, before);
    if (known.sighting && !isSettled(known.sighting)) {
      const pulse = takePulse(dir, find);
      // A recorder that has just finished is gone too, but it wrote its last state first.
      if (!pulse || pulse.recorder === "gone") known = this.#readState(dir, known);
      if (known.sighting && !isSettled(known.sighting)) known = { ...known, sighting: { ...known.sighting, pulse } };
    }
    const { sighting } = known;
    const settingUp = !sighting?.file.state && now - (inspect(dir)?.mtime?.getTime() ?? 0) < SETTING_UP_MS;
    if (settingUp || (sighting && !isSettled(sighting))) this.#watched.add(dir);
    else this.#watched.delete(dir);
    if (known !== before && [before?.sighting, sighting].some((each) => each && isSettled(each))) this.#settled = null;
    this.#known.set(dir, known);
    return sighting;
  }

  #readState(dir: string, known: Known | undefined): Known {
    const path = pathOf(dir, "state");
    const info = inspect(path);
    const modified = info?.mtime?.getTime() ?? null;
    const stamp = info ? `${info.ino} ${info.size} ${modified}` : `${isRecord(dir)}`;
    const inDoubt = modified !== null && Math.abs(Date.now() - modified) < MTIME_DOUBT_MS;
    if (stamp === known?.stamp) return known;
    if (stamp === "false") return { stamp, sighting: null };
    const folder = inspect(dir);
    const sighting = folder?.isSymlink && !this.roots.includes(dir)
      ? unreadable(dir, "its folder is a symbolic link", modified)
      : sight(
        dir,
        readRegularFile(path, MAX_FILE_BYTES, info),
        modified ?? folder?.mtime?.getTime() ?? null,
        this.#keepsJson,
      );
    return { stamp: inDoubt ? "" : stamp, sighting };
  }
}

function takePulse(dir: string, find: ReturnType<typeof processFinder>): Pulse | null {
  const heartbeat = readHeartbeat(dir);
  return heartbeat && { ...heartbeat, recorder: recorderStatus(heartbeat.beat, thisPlace(), find) };
}
