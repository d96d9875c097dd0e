import { fileInfo } from "../../base/os/files.ts";
import { FILES } from "../record/layout.ts";
import { isGeneratedId } from "../record/run-id.ts";
import { fileStamp, NO_STAMP } from "./fingerprint.ts";
import { FEWEST_INDEXED, type IndexName, loadIndex, saveIndex } from "./index-file.ts";
import type { Row, Table } from "./table.ts";

export interface IndexKind<Each extends Row> {
  kind: string;
  blank: Each;
  /** The file whose stamp says whether a row still holds. */
  file: keyof typeof FILES;
  /** Reads a record. It `lasts` if its fields hold for as long as that file is unchanged. */
  read(dir: string): { fields: Partial<Omit<Each, keyof Row>>; lasts: boolean };
}

/**
 * How much is checked. `every` looks at each record's file. `identity` is for what a run is called: while the folder
 * holds the same records, it passes over those with a generated id, since any copy of one is of the same run.
 */
export type Check = "every" | "identity";

interface Listing {
  root: string;
  stamp: number;
  ids: string[];
  links: string[];
}

/** A command that needs two indexes lists the folder once. */
let lastListing: WeakRef<Listing> | undefined;

/** The index of a folder of records on this computer. */
export class FolderIndex<Each extends Row> {
  readonly root: string;
  readonly table: Table<Each>;
  readonly #kind: IndexKind<Each>;
  readonly #name: IndexName<Each>;

  constructor(root: string, kind: IndexKind<Each>) {
    this.root = root;
    this.#kind = kind;
    this.#name = { kind: kind.kind, blank: kind.blank, place: root };
    this.table = loadIndex(this.#name);
  }

  /** Lists the folder, if a record has come or gone. Returns whether it had to. */
  list(): boolean {
    const { root, table } = this;
    const stamp = fileStamp(fileInfo(`${root}/.`), Date.now());
    if (stamp !== NO_STAMP && stamp === table.listed) return false;
    const { ids, links, stamp: listed } = listRecords(root, stamp);
    table.align(ids);
    // A folder that was moved away and linked back has the same files, and is not the same record to a viewer.
    for (const id of links) table.set(ids.indexOf(id), {});
    table.changed ||= listed !== table.listed;
    table.listed = listed;
    return true;
  }

  /** Reads the records whose rows do not hold, and saves what was learnt. */
  update(check: Check): void {
    const [ids, stamps, now] = [this.table.ids, this.table.column("stamp"), Date.now()];
    let reads = 0;
    for (let at = 0; at < ids.length; at++) {
      if (check === "identity" && stamps[at] !== NO_STAMP && isGeneratedId(ids[at]!)) continue;
      if (this.holds(at, now)) continue;
      this.read(at);
      reads++;
    }
    // While the folder is changing, the next command must list it again, and saving a few rows would not pay.
    if (this.table.listed !== NO_STAMP || reads >= FEWEST_INDEXED) saveIndex(this.#name, this.table);
  }

  /** Whether a row's file is as it was when the row was made. */
  holds(at: number, now: number): boolean {
    const stamp = this.table.column("stamp")[at];
    return stamp !== NO_STAMP && stamp === this.#stamp(at, now);
  }

  /** The stamp is taken first, so that a change during the read shows as a stamp that differs. */
  read(at: number): void {
    const dir = `${this.root}/${this.table.ids[at]}`;
    const stamp = this.#stamp(at, Date.now());
    const { fields, lasts } = this.#kind.read(dir);
    const row = { ...fields, stamp: lasts && fileInfo(dir)?.isDirectory ? stamp : NO_STAMP };
    this.table.set(at, row as Partial<Each>);
  }

  #stamp(at: number, now: number): number {
    return fileStamp(fileInfo(`${this.root}/${this.table.ids[at]}/${FILES[this.#kind.file]}`), now);
  }
}

function listRecords(root: string, stamp: number): Listing {
  const last = lastListing?.deref();
  if (last?.root === root && last.stamp === stamp && stamp !== NO_STAMP) return last;
  const listing: Listing = { root, stamp, ids: [], links: [] };
  try {
    // Not `listFolder`, which keeps an object for each entry.
    for (const { name, isFile, isSymlink } of Deno.readDirSync(root)) {
      if (!isFile) listing.ids.push(name);
      if (isSymlink) listing.links.push(name);
    }
  } catch {
    return { root, stamp: NO_STAMP, ids: [], links: [] };
  }
  lastListing = new WeakRef(listing);
  return listing;
}
