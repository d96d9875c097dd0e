import { inspect } from "../system/files.ts";

const READ_BYTES = 64 * 1024;

/** Reads a file as it grows. It keeps reading one that has been deleted, and never follows a link. */
export class Tail implements Disposable {
  readonly #path: string;
  readonly #buffer = new Uint8Array(READ_BYTES);
  #file: Deno.FsFile | null = null;

  constructor(path: string) {
    this.#path = path;
    this.#open();
  }

  /** The next bytes, valid until the next call; null when there are none yet. */
  read(most: number = READ_BYTES): Uint8Array | null {
    const count = (this.#file ?? this.#open())?.readSync(this.#buffer.subarray(0, Math.min(most, READ_BYTES)));
    return count ? this.#buffer.subarray(0, count) : null;
  }

  [Symbol.dispose](): void {
    this.#file?.close();
    this.#file = null;
  }

  #open(): Deno.FsFile | null {
    try {
      return this.#file = inspect(this.#path)?.isFile ? Deno.openSync(this.#path) : null;
    } catch {
      return null;
    }
  }
}
