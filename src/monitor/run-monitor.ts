import { MAX_FILE_BYTES } from "../store/record/layout.ts";
import { parseState } from "../model/state/parse-state.ts";
import type { RunState } from "../model/state/run-state.ts";
import { quoted, UserError } from "../base/os/errors.ts";
import type { RunEntry } from "./entry.ts";
import type { Machine, ReadableFile } from "./machine.ts";
import { allEntries, BoardMonitor } from "./board-monitor.ts";

/** One record on one machine. */
export class RunMonitor implements AsyncDisposable {
  readonly machine: Machine;
  readonly dir: string;
  readonly #monitor: BoardMonitor;

  /** The machine's only root is the record itself, or for one that has been deleted, the folder that held `dir`. */
  constructor(machine: Machine, dir: string = machine.roots[0]!) {
    this.machine = machine;
    this.dir = dir;
    this.#monitor = new BoardMonitor([machine]);
  }

  /** The run and its health now. Throws when the record has been deleted, unless a run that goes on will do. */
  async look({ evenIfDeleted = false } = {}): Promise<RunEntry> {
    const entries = allEntries(await this.#monitor.once())
      .filter(({ snapshot }) => !snapshot || this.dir === this.machine.roots[0] || snapshot.dir === this.dir);
    const entry = entries.find(({ kind }) => kind === "run") ?? entries[0];
    if (!entry) throw new UserError(`the record ${quoted(this.dir)} is gone: it has been deleted.`, 1);
    if (entry.snapshot?.deleted && !evenIfDeleted) throw new UserError(`${quoted(this.dir)}: ${entry.reason}`, 1);
    return entry;
  }

  async text(file: ReadableFile): Promise<string | null> {
    const part = await this.machine.read(this.dir, file, 0, MAX_FILE_BYTES);
    return part && new TextDecoder().decode(part.bytes);
  }

  /** The whole state, where an entry has an abridged one. */
  async state(): Promise<RunState | null> {
    return parseState(await this.text("state") ?? "").state;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#monitor.close();
  }
}
