import { NO_STAMP, stampOf } from "../../store/index/fingerprint.ts";
import { FEWEST_INDEXED, type IndexName, loadIndex, saveIndex } from "../../store/index/index-file.ts";
import type { Table } from "../../store/index/table.ts";
import { FILES } from "../../store/record/layout.ts";
import type { RecordSnapshot } from "../machine.ts";
import type { FileStat } from "../ssh/reply.ts";
import { Fold } from "./fold.ts";
import { NO_PAST_RUN, type PastRun, pastRun } from "./past-run.ts";

/** With its file's time and size, a row can be fetched without a new listing. */
type RemotePastRun = PastRun & { modified: number; size: number };

const SUFFIX = `/${FILES.state}`;

/** Reads state files from the other machine, and hands over each as it comes. */
export type Fetch = (files: FileStat[], learn: (file: FileStat, snapshot: RecordSnapshot) => void) => Promise<void>;

/** The index, kept on this computer, of a folder on another. */
export class RemoteIndex {
  readonly #name: IndexName<RemotePastRun>;
  #table: Table<RemotePastRun> | undefined;

  constructor(destination: string, root: string) {
    this.#name = { kind: "remote", place: `${destination}:${root}`, blank: { ...NO_PAST_RUN, modified: 0, size: 0 } };
  }

  /** Folds a listing made at `now`; null for a short one. After a failed fetch, the next call goes on from there. */
  async fold(files: readonly FileStat[], now: number, fetch: Fetch): Promise<RemoteFold | null> {
    if (files.length < FEWEST_INDEXED) return null;
    const table = this.#table ??= loadIndex(this.#name);
    table.align(files.map(recordId));
    const stamps = table.column("stamp");
    const unknown = new Map<FileStat, number>();
    files.forEach((file, at) => {
      if (stamps[at] !== NO_STAMP && stamps[at] === stampFor(file)) return;
      table.set(at, {});
      // Times are whole seconds, so a file that has just changed could change again unseen.
      if (table.ids[at] !== "" && file.kind === "file" && file.changed < now - 1000) unknown.set(file, at);
    });
    await fetch([...unknown.keys()], (file, snapshot) => {
      const past = pastRun(snapshot);
      if (past) {
        table.set(unknown.get(file)!, { ...past, stamp: stampFor(file), modified: file.modified, size: file.size });
      }
    }).finally(() => saveIndex(this.#name, table));
    return new RemoteFold(table);
  }
}

/** The fold of a folder on another machine. */
export class RemoteFold extends Fold<RemotePastRun> {
  readonly #table: Table<RemotePastRun>;

  constructor(table: Table<RemotePastRun>) {
    super(table);
    this.#table = table;
  }

  /** The files of a listing that are not in the fold. */
  outside(files: readonly FileStat[]): FileStat[] {
    return this.compare(files.map(recordId), (at) => stampFor(files[at]!)).map((at) => files[at]!);
  }

  /** Their stamp is none that a listing gives, so the next listing has them read again. */
  files(rows: readonly number[]): FileStat[] {
    return rows.map((at) => ({
      ...{ path: `./${this.#table.ids[at]}${SUFFIX}`, kind: "file", changed: 0, inode: 0, stamp: "folded" },
      modified: this.#table.column("modified")[at]!,
      size: this.#table.column("size")[at]!,
    }));
  }
}

/** Empty for a file that is not the state of a record in the folder. */
function recordId({ path }: FileStat): string {
  return path.endsWith(SUFFIX) ? path.slice("./".length, -SUFFIX.length) : "";
}

function stampFor({ changed, inode, size }: FileStat): number {
  return stampOf(changed, inode, size);
}
