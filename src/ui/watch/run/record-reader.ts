import type { FilePart, Machine, ReadableFile } from "../../../monitor/machine.ts";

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
