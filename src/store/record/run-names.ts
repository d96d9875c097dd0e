// What each run of this computer is called, when it started and whose it is, by way of an index.
import { asObject, asString, type JsonObject, tryParse } from "../../base/json/narrow.ts";
import { fileInfo, readPart, readRegularFile } from "../../base/os/files.ts";
import { basename } from "../../base/os/paths.ts";
import { NO_STAMP } from "../index/fingerprint.ts";
import { type Check, FolderIndex, type IndexKind } from "../index/folder-index.ts";
import { greatest } from "../index/greatest.ts";
import type { Row } from "../index/table.ts";
import { type Candidate, newestNamed } from "./choose-run.ts";
import { isClosedRecord, isRecord, MAX_FILE_BYTES, recordPath, runsFolder } from "./layout.ts";

export interface LocalCandidate extends Candidate {
  dir: string;
  /** The ids of the run that started it, and of the run that it continues. */
  parent: string | null;
  continues: string | null;
}

type NameRow = Row & Omit<LocalCandidate, "dir">;

/** The `started` of a folder that is not a record. */
const NEVER = -Number.MAX_SAFE_INTEGER;

const NAMES: IndexKind<NameRow> = {
  kind: "names",
  file: "header",
  blank: { id: "", stamp: NO_STAMP, name: null, started: NEVER, parent: null, continues: null },
  read(dir) {
    // Asked first: a recorder writes its header, or the launch file, before any state.
    const hasState = fileInfo(recordPath(dir, "state")) !== null;
    if (!hasState && !isRecord(dir) && !isClosedRecord(dir)) return { fields: {}, lasts: false };
    const launched = fileInfo(recordPath(dir, "launch")) && readObject(dir, "launch");
    const header = { ...launched, ...readObject(dir, "header") };
    const idAt = (key: string): string | null => basename(asString(header[key]) ?? "") || null;
    const links = { parent: idAt("parent"), continues: idAt("continues") };
    // A queued run's header is written again when it starts.
    const isFinal = !asObject(header.spec).queue || readObject(dir, "state").status === "ended";
    return {
      fields: { name: asString(header.name), started: startTime(dir, header), ...links },
      lasts: hasState && !launched && isFinal && Date.parse(asString(header.created) ?? "") > 0,
    };
  },
};

/** The runs folder at one moment. */
export class RunNames {
  readonly #index = new FolderIndex(runsFolder(), NAMES);
  /** Whether every record was looked at. */
  readonly isThorough: boolean;

  constructor(check: Check) {
    this.isThorough = this.#index.list() || check === "every";
    this.#index.update(this.isThorough ? "every" : "identity");
  }

  all(): LocalCandidate[] {
    return this.#candidates([...this.#index.table.ids.keys()]);
  }

  /** The newest run with a name, or of all for `last`; with `parents`, among their children. It is read afresh. */
  newest(wanted: string, parents?: ReadonlySet<string>): LocalCandidate | undefined {
    const { table } = this.#index;
    const started = table.column("started");
    for (const reread = new Set<number>();;) {
      const named = wanted === "last" ? [...started.keys()] : table.find("name", wanted);
      const rows = parents ? named.filter((at) => parents.has(table.column("parent")[at]!)) : named;
      const latest = rows.reduce((most, at) => Math.max(most, started[at]!), NEVER);
      // The milliseconds come from timing.txt, which may have been written since.
      const finalists = rows.filter((at) => started[at]! > latest - 1000);
      const unread = finalists.filter((at) => !reread.has(at));
      if (unread.length === 0) return newestNamed(wanted, this.#candidates(finalists));
      for (const at of unread) this.#index.read(at), reread.add(at);
    }
  }

  /** The run that this one continues. */
  continued(id: string): string | null {
    const { table } = this.#index;
    return table.column("continues")[table.ids.indexOf(id)] ?? null;
  }

  /** Every name that starts with `typed`, that of the newest run first. */
  names(typed: string): string[] {
    const { table } = this.#index;
    const [names, started] = [table.column("name"), table.column("started")];
    const latest = new Map<string, number>();
    for (let at = 0; at < names.length; at++) {
      const name = names[at];
      if (name?.startsWith(typed) && started[at]! > (latest.get(name) ?? NEVER)) latest.set(name, started[at]!);
    }
    return [...latest.keys()].sort((a, b) => latest.get(b)! - latest.get(a)! || (a < b ? -1 : 1));
  }

  /** The ids of the runs that started last, the newest first. */
  newestIds(count: number): string[] {
    const { table } = this.#index;
    const started = table.column("started");
    return greatest(count, started, table.ids, (at) => started[at] !== NEVER).map((at) => table.ids[at]!);
  }

  #candidates(rows: readonly number[]): LocalCandidate[] {
    const { table, root } = this.#index;
    return rows.filter((at) => table.column("started")[at] !== NEVER).map((at) => ({
      id: table.ids[at]!,
      dir: `${root}/${table.ids[at]}`,
      name: table.column("name")[at]!,
      started: table.column("started")[at]!,
      parent: table.column("parent")[at]!,
      continues: table.column("continues")[at]!,
    }));
  }
}

/** When a run started, by its own account. Copying changes file times, so they are the last resort. */
function startTime(dir: string, header: JsonObject): number {
  const stated = Date.parse(asString(header.created) ?? asString(readObject(dir, "state").started_at) ?? "");
  // That is in whole seconds, and the first line of timing.txt has the milliseconds.
  const timing = new TextDecoder().decode(readPart(recordPath(dir, "timing"), 0, 32)?.bytes);
  const exact = Number(/^\d+ (\d+)\n/.exec(timing)?.[1]);
  if (stated) return exact > stated ? Math.min(exact, stated + 999) : stated;
  return exact || ((fileInfo(recordPath(dir, "header")) ?? fileInfo(dir))?.mtime?.getTime() ?? 0);
}

function readObject(dir: string, file: "header" | "launch" | "state"): JsonObject {
  return asObject(tryParse(readRegularFile(recordPath(dir, file), MAX_FILE_BYTES).text ?? ""));
}
