import { causeOf } from "../system/errors.ts";
import { inspect, PRIVATE_FILE } from "../system/files.ts";
import { basename } from "../system/paths.ts";

/** A file that only grows. After one failed write it takes no more, so it is always a prefix of what it was given. */
export class AppendFile {
  readonly path: string;
  readonly #file: Deno.FsFile;
  #size = 0;
  #offered = 0;
  #failure: string | null = null;

  /** Throws when the file exists already: a record is never overwritten. */
  constructor(path: string) {
    this.path = path;
    this.#file = Deno.openSync(path, { append: true, createNew: true, mode: PRIVATE_FILE });
  }

  get size(): number {
    return this.#size;
  }

  /** Returns how many of the bytes were saved. Never throws. */
  append(bytes: Uint8Array): number {
    this.#offered += bytes.length;
    let at = 0;
    try {
      while (this.#failure === null && at < bytes.length) at += this.#file.writeSync(bytes.subarray(at));
    } catch (error) {
      this.#failure = causeOf(error);
    }
    this.#size += at;
    return at;
  }

  /** What the file is missing and why, or null when it is whole. */
  loss(): string | null {
    const name = basename(this.path);
    if (this.#failure !== null) {
      return `${name} lost its last ${this.#offered - this.#size} of ${this.#offered} bytes (${this.#failure})`;
    }
    // Writes to a deleted file succeed.
    return (inspect(this.path)?.size ?? -1) < this.#size ? `${name} was deleted or cut short during the run` : null;
  }

  close(): void {
    this.#file.close();
  }
}
