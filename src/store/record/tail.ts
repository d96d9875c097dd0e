import { fileInfo } from "../../base/os/files.ts";

const READ_BYTES = 16 * 1024;

export interface Piece {
  offset: number;
  bytes: Uint8Array;
}

/** A file's writer, which may hold bytes that the disk has refused. */
export interface Overflow {
  /** The first bytes held at or after an offset. */
  heldFrom(offset: number): Piece | null;
}

/** Reads a file as it grows. It keeps reading one that has been deleted, and never follows a link. */
export class Tail implements Disposable {
  readonly #path: string;
  readonly #buffer = new Uint8Array(READ_BYTES);
  readonly #overflow: Overflow | null;
  #file: Deno.FsFile | null = null;
  #offset = 0;

  constructor(path: string, overflow: Overflow | null = null) {
    this.#overflow = overflow;
    this.#path = path;
    this.#open();
  }

  /** The next bytes, valid until the next call; null when there are none yet. */
  read(most: number = READ_BYTES): Uint8Array | null {
    const count = (this.#file ?? this.#open())?.readSync(this.#buffer.subarray(0, Math.min(most, READ_BYTES)));
    this.#offset += count ?? 0;
    if (count) return this.#buffer.subarray(0, count);
    const held = this.#overflow?.heldFrom(this.#offset);
    if (!held) return null;
    const bytes = held.bytes.subarray(0, most);
    this.#offset = held.offset + bytes.length;
    // The disk may yet take these bytes, and they are not to be read twice.
    this.#file?.seekSync(this.#offset, Deno.SeekMode.Start);
    return bytes;
  }

  [Symbol.dispose](): void {
    this.#file?.close();
    this.#file = null;
  }

  #open(): Deno.FsFile | null {
    try {
      return this.#file = fileInfo(this.#path)?.isFile ? Deno.openSync(this.#path) : null;
    } catch {
      return null;
    }
  }
}
