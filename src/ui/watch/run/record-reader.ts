import type { FilePart, Machine, ReadableFile } from "../../../monitor/machine.ts";
import type { RunState } from "../../../model/state/run-state.ts";
import { MAX_FILE_BYTES } from "../../../store/record/layout.ts";
import { parseState } from "../../../model/state/parse-state.ts";

/** Reads the files of one record, one call at a time, so that a slow machine is never asked for more than it can do. */
export class RecordReader {
  readonly #machine: Machine;
  readonly #dir: string | null;
  #last: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(machine: Machine, dir: string | null) {
    this.#machine = machine;
    this.#dir = dir;
  }

  /** As `Machine.read`. Once closed, every file is missing. */
  read(file: ReadableFile, offset: number, length: number): Promise<FilePart | null> {
    const part = this.#last.then(() =>
      this.#closed || this.#dir === null ? null : this.#machine.read(this.#dir, file, offset, length)
    );
    this.#last = part.catch(() => {});
    return part;
  }

  close(): void {
    this.#closed = true;
  }
}

/** A run's state with nothing left out, which an entry's is not. */
export class WholeState {
  /** The latest that could be read. */
  state: RunState | null = null;
  readonly #reader: RecordReader;
  readonly #redraw: () => void;
  #stale = true;
  #busy = false;

  constructor(reader: RecordReader, redraw: () => void) {
    this.#reader = reader;
    this.#redraw = redraw;
  }

  /** Reads the file if it has `changed`, or if the last try got no answer. */
  async refresh(changed: boolean): Promise<void> {
    this.#stale ||= changed;
    if (this.#busy || !this.#stale) return;
    this.#busy = true;
    this.#stale = false;
    try {
      const part = await this.#reader.read("state", 0, MAX_FILE_BYTES);
      if (part) this.state = parseState(new TextDecoder().decode(part.bytes)).state;
    } catch {
      this.#stale = true;
      return;
    } finally {
      this.#busy = false;
    }
    this.#redraw();
  }
}
