import { readRegularFile } from "../../base/os/files.ts";
import { FolderIndex, type IndexKind } from "../../store/index/folder-index.ts";
import { FEWEST_INDEXED } from "../../store/index/index-file.ts";
import { MAX_FILE_BYTES, recordPath } from "../../store/record/layout.ts";
import type { Folding } from "../machine.ts";
import { readSnapshot } from "../record-snapshot.ts";
import { Fold } from "./fold.ts";
import { NO_PAST_RUN, type PastRun, pastRun } from "./past-run.ts";

type LocalPastRun = PastRun & { session: string | null };

const ENDED: IndexKind<LocalPastRun> = {
  kind: "ended",
  file: "state",
  blank: { ...NO_PAST_RUN, session: null },
  read(dir) {
    const snapshot = readSnapshot(dir, readRegularFile(recordPath(dir, "state"), MAX_FILE_BYTES), null, false);
    const past = pastRun(snapshot);
    return { fields: past ? { ...past, session: snapshot.file.state!.session } : {}, lasts: past !== null };
  },
};

/** The fold of a folder on this computer. */
export class LocalFold extends Fold<LocalPastRun> {
  readonly #index: FolderIndex<LocalPastRun>;
  #turn = 0;

  private constructor(index: FolderIndex<LocalPastRun>) {
    super(index.table);
    this.#index = index;
  }

  /** Null for a folder of few records. */
  static open(root: string, { check = "every", session }: Folding): LocalFold | null {
    const index = new FolderIndex(root, ENDED);
    const isChanged = index.list();
    if (index.table.ids.length < FEWEST_INDEXED) return null;
    index.update(isChanged ? "every" : check);
    const fold = new LocalFold(index);
    if (session !== undefined) fold.release(index.table.find("session", session));
    return fold;
  }

  /** The folders that were listed at the start and are not in the fold. */
  get outside(): string[] {
    const rows: number[] = [];
    for (let at = 0, { length } = this.#index.table.ids; at < length; at++) if (!this.holds(at)) rows.push(at);
    return this.folders(rows);
  }

  folders(rows: readonly number[]): string[] {
    return rows.map((at) => `${this.#index.root}/${this.#index.table.ids[at]}`);
  }

  /** Looks at the next few rows, and releases the folders of those that have changed. */
  releaseChanged(count: number, now: number): string[] {
    const rows = Array.from({ length: count }, () => this.#turn++ % this.#index.table.ids.length);
    return this.folders(this.release(rows.filter((at) => this.holds(at) && !this.#index.holds(at, now))));
  }
}
