import {
  beatTime,
  MAX_HEARTBEAT_BYTES,
  parseHeartbeat,
  type RecorderId,
  type RecorderStatus,
  recorderStatus,
} from "../../model/health/heartbeat.ts";
import { FILES, QUEUE_SERVER_FOLDER } from "../../store/record/layout.ts";
import { dirname, resolve } from "../../base/os/paths.ts";
import {
  type FilePart,
  type Folding,
  isSettled,
  type Machine,
  type MachineReport,
  type ReadableFile,
  readablePath,
  type RecordSnapshot,
} from "../machine.ts";
import type { NameHolder } from "../../store/name-holders.ts";
import { closedSnapshot, deletedSnapshot, readSnapshot, withoutState } from "../record-snapshot.ts";
import type { SshConnection } from "./connection.ts";
import { consume } from "./frame.ts";
import { RemoteProgram } from "./remote-program.ts";
import { type FileStat, type Half, parseRead, parseScan, type Scan } from "./reply.ts";
import { readScript, scanScript } from "./scripts.ts";
import { type Fetch, type RemoteFold, RemoteIndex } from "../fold/remote-fold.ts";
import { fetchStates } from "./fetch-states.ts";
import { isQueued } from "../../model/queue.ts";

const MAX_SCAN_BYTES = 32 * 1024 * 1024;
const MAX_SCAN_MS = 20_000;
const MAX_NEW_HALF = 100;
/** A new open run takes a second round: its heartbeat names the process to look for. */
const MAX_ROUNDS = 3;
const NO_HALF: Half = { checksum: "none", files: [] };

interface Known {
  /** Empty while the file could have changed again within the same second. */
  stamp: string;
  snapshot: RecordSnapshot;
  /** The recorder named by the last heartbeat; undefined until one has been looked for. */
  pid?: number | null;
  /** The sidecar that an interactive agent's state depends on. */
  minder?: number;
}

/** The last scan of a poll. */
interface Look {
  scan: Scan;
  answeredAt: number;
  deleted: NameHolder[];
}

export interface SshMachineOptions {
  name: string;
  root: string;
  bin?: string | null;
  keepsJson?: boolean;
  /** How long any one command may take. */
  deadlineMs?: number;
}

/** The records on another machine, read with nothing but its `sh` and stock tools. */
export class SshMachine implements Machine {
  readonly name: string;
  readonly roots: readonly [string];
  readonly pollMs = 2000;
  readonly remote: RemoteProgram;
  readonly #connection: SshConnection;
  readonly #keepsJson: boolean;
  readonly #deadlineMs: number | undefined;
  /** By the path of the state file, or of the heartbeat where there is none, relative to the root. */
  readonly #known = new Map<string, Known>();
  readonly #live = new Set<string>();
  #halves = { old: NO_HALF, new: NO_HALF };
  #holders: NameHolder[] = [];
  #machineId: string | undefined;
  #source: Scan["source"];
  #split: number | null = null;
  /** Whether every listed file is known in its listed version. */
  #upToDate = false;
  #settled: RecordSnapshot[] | null = null;
  /** Until a poll has succeeded, no shell is kept waiting for the next: there may be none. */
  #answering = false;
  #findsClosed = true;
  /** The listing of the old half, from when it arrives until the fold has taken its share. */
  #unsorted: readonly FileStat[] | null = null;
  #index: RemoteIndex | undefined;
  /** Only the first listing can make one; undefined until then. */
  #fold: RemoteFold | null | undefined;

  constructor({ name, root, bin = null, keepsJson = false, deadlineMs }: SshMachineOptions, connection: SshConnection) {
    this.remote = new RemoteProgram(name, bin, connection);
    this.name = name;
    this.roots = [root];
    this.#connection = connection;
    this.#keepsJson = keepsJson;
    this.#deadlineMs = deadlineMs;
  }

  async poll(folding?: Folding): Promise<MachineReport> {
    let look = await this.#look(folding);
    return await this.#fold?.complete(this.#report(look), folding, async (rows) => {
      const files = this.#fold!.files(rows);
      this.#halves.old = { ...this.#halves.old, files: [...this.#halves.old.files, ...files] };
      const [wasUpToDate, open] = [this.#upToDate, this.#live.size];
      this.#upToDate = false;
      await this.#fetcher(look.scan)(files, ({ path, stamp }, snapshot) => this.#remember(path, { stamp, snapshot }));
      this.#upToDate = wasUpToDate;
      // One has been replaced by an open run since the listing, and its heartbeat is needed.
      if (this.#live.size > open) look = await this.#look(folding);
      return this.#report(look);
    }) ?? this.#report(look);
  }

  async read(dir: string, file: ReadableFile, offset: number, length: number): Promise<FilePart | null> {
    return parseRead(await this.#run(readScript(readablePath(dir, file), offset, length), length + 32));
  }

  retrySoon(): void {
    this.#connection.refusals.shorten();
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  async #look(folding: Folding | undefined): Promise<Look> {
    let last!: Omit<Look, "deleted">;
    let deleted: NameHolder[] = [];
    for (let round = 1; round <= MAX_ROUNDS; round++) {
      const live = [...this.#live];
      const asked = [...new Set(live.map((path) => this.#heartbeatFor(path)))];
      const pids = new Set(
        [...live.map((path) => this.#known.get(path)!), ...this.#holders].flatMap(({ pid }) => pid ?? []),
      );
      for (const minder of live.flatMap((path) => this.#known.get(path)!.minder ?? [])) pids.add(minder);
      const scan = await this.#scan(asked, [...pids]);
      last = { scan, answeredAt: Date.now() };
      if (this.#unsorted) await this.#foldOldHalf(this.#unsorted, scan, folding);
      if (!this.#upToDate) await this.#catchUp(scan);
      this.#holders = scan.holders.filter(({ dir }) => dirname(dir) === scan.root);
      deleted = this.#holders.filter((holder) => ["alive", "suspended"].includes(statusIn(scan, holder)));
      if (this.#takeHeartbeats(scan, asked, pids) && this.#holders.every(({ pid }) => pids.has(pid))) break;
    }
    this.#answering = true;
    return { ...last, deleted };
  }

  #report({ scan, answeredAt, deleted }: Look): MachineReport {
    this.#settled ??= [...this.#known].flatMap(([path, { snapshot }]) => this.#live.has(path) ? [] : snapshot);
    const live = [...[...this.#live].map((path) => this.#known.get(path)!.snapshot), ...deleted.map(deletedSnapshot)];
    return { now: scan.now + Date.now() - answeredAt, live, settled: this.#settled };
  }

  async #run(script: string, maxBytes: number, isOneOfMany: boolean = false): Promise<Uint8Array> {
    try {
      return await this.#connection.run(script, {
        maxBytes,
        deadlineMs: this.#deadlineMs,
        routine: this.#answering || isOneOfMany,
      });
    } catch (error) {
      this.#answering = false;
      throw error;
    }
  }

  async #scan(heartbeats: string[], pids: number[]): Promise<Scan> {
    const [root] = this.roots;
    const findsClosed = this.#findsClosed;
    const script = scanScript({
      root,
      checksTools: !this.#answering,
      findsClosed,
      split: this.#halves.new.files.length > MAX_NEW_HALF + this.#live.size ? null : this.#split,
      checksums: { old: this.#halves.old.checksum, new: this.#halves.new.checksum },
      heartbeats,
      pids,
      source: this.#answering ? this.#source : undefined,
    });
    const scan = consume(await this.#run(script, MAX_SCAN_BYTES), (reply) => parseScan(reply, root));
    this.#findsClosed = scan.partial;
    // Taken as it is, this listing would make a closed record look deleted.
    if (scan.partial && !findsClosed) return await this.#scan(heartbeats, pids);
    this.#machineId = scan.place.machine_id ||= this.#machineId;
    this.#split = scan.split;
    this.#source = scan.source;
    this.#halves = { old: scan.halves.old ?? this.#halves.old, new: scan.halves.new ?? this.#halves.new };
    if (scan.halves.old || scan.halves.new) this.#upToDate = false;
    this.#unsorted = scan.halves.old?.files ?? this.#unsorted;
    return scan;
  }

  /** Leaves in the old half only the files that are to be read. */
  async #foldOldHalf(files: readonly FileStat[], scan: Scan, folding: Folding | undefined): Promise<void> {
    if (this.#fold === undefined) {
      this.#index ??= new RemoteIndex(this.#connection.destination, scan.root);
      this.#fold = folding ? await this.#index.fold(files, scan.now, this.#fetcher(scan)) : null;
    }
    // Copied, because a slice of the listing would keep all of it in memory.
    if (this.#fold) {
      this.#halves = structuredClone({
        ...this.#halves,
        old: { ...this.#halves.old, files: this.#fold.outside(files) },
      });
    }
    this.#unsorted = null;
  }

  #fetcher({ root }: Scan): Fetch {
    return (files, learn) =>
      fetchStates(this.roots[0], files, (...request) => this.#run(...request), (file, text) => {
        const dir = resolve(dirname(file.path), root);
        const { kind, modified } = file;
        learn(
          file,
          kind === "closed" ? closedSnapshot(dir, modified) : readSnapshot(dir, text, modified, this.#keepsJson),
        );
      });
  }

  /** Fetches the state files that are new or have changed, and forgets those that are gone. */
  async #catchUp(scan: Scan): Promise<void> {
    const listed = new Map([...this.#halves.old.files, ...this.#halves.new.files].map((file) => [file.path, file]));
    for (const path of this.#known.keys()) if (!listed.has(path)) this.#remember(path, null);
    const changed = [...listed.values()].filter(({ path, stamp }) => this.#known.get(path)?.stamp !== stamp);
    let inDoubt = false;
    const learn = (file: FileStat, snapshot: RecordSnapshot): void => {
      // Times are whole seconds, and the clock was read before the listing.
      const isFresh = file.modified >= scan.now && file.modified < scan.now + MAX_SCAN_MS;
      const mayChangeUnseen = isFresh && snapshot.file.state?.status !== "ended";
      inDoubt ||= mayChangeUnseen;
      this.#remember(file.path, {
        stamp: mayChangeUnseen ? "" : file.stamp,
        snapshot,
        pid: this.#known.get(file.path)?.pid,
        minder: this.#known.get(file.path)?.minder,
      });
    };
    const states = changed.filter(({ path }) => path !== heartbeatBeside(path));
    for (const { path, stamp, modified } of changed.filter(({ path }) => path === heartbeatBeside(path))) {
      this.#remember(path, { stamp, snapshot: withoutState(resolve(dirname(path), scan.root), modified) });
      // Its heartbeat has yet to be read.
      this.#live.add(path);
    }
    await this.#fetcher(scan)(states, learn);
    this.#upToDate = !inDoubt;
  }

  /** Returns false when an open run's recorder has yet to be looked for. */
  #takeHeartbeats(scan: Scan, asked: string[], askedPids: Set<number>): boolean {
    const stats = new Map(scan.heartbeatStats.map((stat) => [stat.path, stat]));
    let complete = true;
    for (const path of [...this.#live]) {
      const known = this.#known.get(path)!;
      const beatPath = this.#heartbeatFor(path);
      const stat = stats.get(beatPath);
      const text = stat && stat.size <= MAX_HEARTBEAT_BYTES ? scan.heartbeats.get(asked.indexOf(beatPath)) : undefined;
      const beat = parseHeartbeat(text ?? "");
      const minder = beat?.stand_in?.polled ? beat.stand_in.minder?.pid : undefined;
      const lookedFor = beat ? askedPids.has(beat.pid) && askedPids.has(minder ?? beat.pid) : asked.includes(beatPath);
      const recorder = beat && lookedFor && statusIn(scan, beat);
      const heartbeat = recorder ? { beat, modified: beatTime(beat, stat!.modified), recorder } : null;
      const heartbeatUnreadable = stat !== undefined && !beat;
      complete &&= lookedFor;
      this.#remember(path, {
        ...known,
        pid: beat?.pid,
        minder,
        snapshot: { ...known.snapshot, heartbeat, heartbeatUnreadable },
      });
      if (!lookedFor) this.#live.add(path);
    }
    return complete;
  }

  /** A queued run lives by the heartbeat of the queue's server. */
  #heartbeatFor(path: string): string {
    if (!isQueued(this.#known.get(path)!.snapshot.file.state)) return heartbeatBeside(path);
    const runs = dirname(path) === "." ? "./.." : ".";
    return `${runs}/${QUEUE_SERVER_FOLDER}/${FILES.heartbeat}`;
  }

  #remember(path: string, known: Known | null): void {
    const isLive = known !== null && !isSettled(known.snapshot);
    if (!isLive || (this.#known.has(path) && !this.#live.has(path))) this.#settled = null;
    if (known) this.#known.set(path, known);
    else this.#known.delete(path);
    if (isLive) this.#live.add(path);
    else this.#live.delete(path);
  }
}

function statusIn({ place, processes }: Scan, recorder: RecorderId): RecorderStatus {
  // With no processes at all to be seen, a missing one would prove nothing.
  const find = processes.length === 0 ? null : (pid: number) => processes.find((each) => each.pid === pid) ?? null;
  return recorderStatus(recorder, place, find);
}

function heartbeatBeside(statePath: string): string {
  return `${dirname(statePath)}/${FILES.heartbeat}`;
}
