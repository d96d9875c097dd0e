import { dirname } from "../base/os/paths.ts";
import { deletedRuns } from "../store/name-holders.ts";
import type { Evidence } from "../model/health/judge.ts";
import { checkRecorder } from "../store/record/recorder-lock.ts";
import { processFinder } from "../base/processes/process-table.ts";
import { readHeartbeat } from "../store/record/status-files.ts";
import {
  isClosedRecord,
  isInRunsFolder,
  isRecord,
  MAX_FILE_BYTES,
  QUEUE_SERVER_FOLDER,
  recordPath,
} from "../store/record/layout.ts";
import { fileInfo, isClosedFolder, listFolder, readPart, readRegularFile } from "../base/os/files.ts";
import {
  type FilePart,
  type Folding,
  isSettled,
  type Machine,
  type MachineReport,
  needsHeartbeat,
  type ReadableFile,
  readablePath,
  type RecordSnapshot,
} from "./machine.ts";
import { closedSnapshot, deletedSnapshot, readSnapshot, unreadable, withoutState } from "./record-snapshot.ts";
import { LocalFold } from "./fold/local-fold.ts";
import { isQueued } from "../model/queue.ts";

/** Settled records hardly ever change, so each poll looks at this many of them in turn. */
const SETTLED_PER_POLL = 100;
/** Two changes can share a modification time, so one this recent is not trusted to be the last. */
const MTIME_DOUBT_MS = 1500;
/** For this long, a folder with no usable state may be a record that is still being set up. */
const SETTING_UP_MS = 60_000;

type Pulse = Pick<Evidence, "heartbeat" | "heartbeatUnreadable">;

interface Known {
  /** Tells one version of the state file from another. */
  stamp: string;
  /** Null for a folder that is not a record. */
  snapshot: RecordSnapshot | null;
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
  #closed: string[] = [];
  #turn = 0;
  #settled: RecordSnapshot[] | null = null;
  /** Only the first poll can make one; undefined until then. */
  #fold: LocalFold | null | undefined;

  constructor(roots: readonly string[], { name, keepsJson = false }: LocalOptions = {}) {
    this.roots = roots;
    this.name = name ?? null;
    this.#keepsJson = keepsJson;
  }

  poll(folding?: Folding): Promise<MachineReport> {
    const now = Date.now();
    this.#list(now, folding);
    const fold = this.#fold;
    if (fold) this.#add(fold.releaseChanged(SETTLED_PER_POLL, now));
    const due = new Set(this.#watched);
    for (let count = Math.min(SETTLED_PER_POLL, this.#folders.length); count > 0; count--) {
      due.add(this.#folders[this.#turn++ % this.#folders.length]!);
    }
    const report = this.#report(due);
    return fold?.complete(report, folding, (rows) => (this.#add(fold.folders(rows)), this.#report(this.#watched))) ??
      Promise.resolve(report);
  }

  read(dir: string, file: ReadableFile, offset: number, length: number): Promise<FilePart | null> {
    return Promise.resolve(readPart(readablePath(dir, file), offset, length));
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  #add(folders: readonly string[]): void {
    for (const dir of folders) this.#folders.push(dir), this.#watched.add(dir);
  }

  #report(due: ReadonlySet<string>): MachineReport {
    const now = Date.now();
    const find = processFinder();
    const pulses = new Map<string, Pulse>();
    // All queued runs share one.
    const pulseOf = (dir: string): Pulse => pulses.get(dir) ?? pulses.set(dir, takeHeartbeat(dir, find)).get(dir)!;
    const live: RecordSnapshot[] = [];
    for (const dir of [...due]) {
      const snapshot = this.#look(dir, now, pulseOf);
      if (snapshot && !isSettled(snapshot)) live.push(snapshot);
    }
    const isOurs = (dir: string): boolean => this.roots.includes(dir) || this.roots.includes(dirname(dir));
    live.push(...deletedRuns().filter(({ dir }) => isOurs(dir)).map(deletedSnapshot));
    this.#settled ??= [...this.#known.values()].flatMap(({ snapshot }) =>
      snapshot && isSettled(snapshot) ? snapshot : []
    );
    return { now, live, settled: this.#settled, closed: this.#closed };
  }

  /** Reads the roots again, but only if one has changed. */
  #list(now: number, folding: Folding | undefined): void {
    const times = this.roots.map((root) => fileInfo(`${root}/.`)?.mtime?.getTime() ?? 0);
    const closed = this.roots.filter((root) => !isRecord(root) && isClosedFolder(root));
    // A root that is itself a record stays one row, whether or not it can be opened.
    const records = new Set(closed.filter((root) => this.#known.has(root) || isInRunsFolder(root)));
    this.#closed = closed.filter((root) => !records.has(root));
    const listing = [...times, ...closed].join();
    if (listing === this.#listing) return;
    this.#listing = times.some((time) => Math.abs(now - time) < MTIME_DOUBT_MS) ? null : listing;
    const [root, ...others] = this.roots;
    if (this.#fold === undefined) {
      this.#fold = folding && root && others.length + closed.length === 0 && !isRecord(root)
        ? LocalFold.open(root, folding)
        : null;
      if (this.#fold) return this.#add(this.#fold.outside);
    }
    const folders = new Set(
      this.roots.flatMap((root) => isRecord(root) || records.has(root) ? root : this.#unfoldedIn(root)),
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

  #unfoldedIn(root: string): string[] {
    const entries = this.#closed.includes(root) ? [] : listFolder(root);
    const ids = entries.filter(({ isFile }) => !isFile).map(({ name }) => name);
    return (this.#fold?.compare(ids).map((at) => ids[at]) ?? ids).map((id) => `${root}/${id}`);
  }

  #look(dir: string, now: number, pulseOf: (dir: string) => Pulse): RecordSnapshot | null {
    const before = this.#known.get(dir);
    let known = this.#readState(dir, before);
    if (known.snapshot && (!isSettled(known.snapshot) || known.snapshot.stateMissing)) {
      const beating = ({ snapshot }: Known): string =>
        isQueued(snapshot?.file.state ?? null) ? `${dirname(dir)}/${QUEUE_SERVER_FOLDER}` : dir;
      const { heartbeat } = pulseOf(beating(known));
      // A recorder that has just finished is gone too, but it wrote its last state first.
      if (!heartbeat || heartbeat.recorder === "gone") known = this.#readState(dir, known);
      if (known.snapshot && needsHeartbeat(known.snapshot)) {
        known = { ...known, snapshot: { ...known.snapshot, ...pulseOf(beating(known)) } };
      }
    }
    const { snapshot } = known;
    const settingUp = !snapshot?.file.state && now - (fileInfo(dir)?.mtime?.getTime() ?? 0) < SETTING_UP_MS;
    if (settingUp || (snapshot && !isSettled(snapshot))) this.#watched.add(dir);
    else this.#watched.delete(dir);
    if (known !== before && [before?.snapshot, snapshot].some((each) => each && isSettled(each))) this.#settled = null;
    this.#known.set(dir, known);
    return snapshot;
  }

  #readState(dir: string, known: Known | undefined): Known {
    const path = recordPath(dir, "state");
    const info = fileInfo(path);
    if (!info && isClosedRecord(dir)) {
      const touched = fileInfo(dir)?.mtime?.getTime() ?? null;
      const stamp = `closed ${touched}`;
      return stamp === known?.stamp ? known : { stamp, snapshot: closedSnapshot(dir, touched) };
    }
    const modified = info?.mtime?.getTime() ?? null;
    const stamp = info ? `${info.ino} ${info.size} ${modified} ${info.ctime?.getTime()}` : `${isRecord(dir)}`;
    const inDoubt = [modified, info?.ctime?.getTime()].some((time) =>
      time && Math.abs(Date.now() - time) < MTIME_DOUBT_MS
    );
    if (stamp === known?.stamp) return known;
    if (stamp === "false") return { stamp, snapshot: null };
    const folder = fileInfo(dir);
    const snapshot = folder?.isSymlink && !this.roots.includes(dir)
      ? unreadable(dir, "its folder is a symbolic link", modified)
      : !info
      ? withoutState(dir, folder?.mtime?.getTime() ?? null)
      : readSnapshot(
        dir,
        readRegularFile(path, MAX_FILE_BYTES, info),
        modified ?? folder?.mtime?.getTime() ?? null,
        this.#keepsJson,
      );
    return { stamp: inDoubt ? "" : stamp, snapshot };
  }
}

function takeHeartbeat(
  dir: string,
  find: ReturnType<typeof processFinder>,
): Pulse {
  // Asked first, so that a heartbeat that appears just now is not taken for one that cannot be read.
  const exists = fileInfo(recordPath(dir, "heartbeat")) !== null;
  const read = readHeartbeat(dir);
  const heartbeat = read && { ...read, recorder: checkRecorder(dir, read.beat, find) };
  return { heartbeat, heartbeatUnreadable: exists && !read };
}
