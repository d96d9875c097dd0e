import { describeError } from "../../base/os/errors.ts";
import { closeQuietly, fileInfo, PRIVATE_FILE } from "../../base/os/files.ts";
import { basename } from "../../base/os/paths.ts";
import type { Overflow, Piece } from "./tail.ts";

const MAX_HELD_BYTES = 8 * 1024 * 1024;
const BLOCK_BYTES = 64 * 1024;

/**
 * A file that only grows, and is always a prefix of what it was given. What the disk refuses is held in memory until
 * it has room again. Once more than can be held is waiting, the file is given up and only the newest bytes are kept.
 */
export class AppendFile implements Overflow {
  readonly path: string;
  readonly #file: Deno.FsFile;
  #saved = 0;
  #offered = 0;
  /** Blocks with no gap between them, of which only the last is not full. */
  #held: Piece[] = [];
  #givenUp = false;
  #failure: string | null = null;

  /** Unless it is being reopened, throws when the file exists already: a record is never overwritten. */
  constructor(path: string, reopen = false) {
    this.path = path;
    this.#file = Deno.openSync(path, { append: true, create: true, createNew: !reopen, mode: PRIVATE_FILE });
    if (reopen) this.#saved = this.#offered = this.#file.statSync().size;
  }

  /** How many bytes it has been given. */
  get size(): number {
    return this.#offered;
  }

  /** Why bytes are waiting for the disk, if any are. */
  get obstacle(): string | null {
    return this.#givenUp ? null : this.#failure;
  }

  /** Never throws. */
  append(bytes: Uint8Array): void {
    this.catchUp();
    const saved = this.#failure === null ? this.#write(bytes) : 0;
    this.#offered += saved;
    if (saved < bytes.length) this.#hold(bytes.subarray(saved));
  }

  /** Saves as much as it can of what is waiting. */
  catchUp(): void {
    if (this.obstacle === null) return;
    for (let first; (first = this.#held[0]); this.#held.shift()) {
      const rest = first.bytes.subarray(this.#saved - first.offset);
      if (this.#write(rest) < rest.length) return;
    }
    this.#failure = null;
  }

  heldFrom(offset: number): Piece | null {
    const piece = this.#held.find((each) => each.offset + each.bytes.length > offset);
    if (!piece || piece.offset >= offset) return piece ?? null;
    return { offset, bytes: piece.bytes.subarray(offset - piece.offset) };
  }

  /** What the file is missing and why, after one more try; null when it is whole. */
  loss(): string | null {
    this.catchUp();
    const name = basename(this.path);
    if (this.#failure !== null) {
      return `${name} lost its last ${this.#offered - this.#saved} of ${this.#offered} bytes (${this.#failure})`;
    }
    // Writes to a deleted file succeed.
    return (fileInfo(this.path)?.size ?? -1) < this.#saved ? `${name} was deleted or cut short during the run` : null;
  }

  /** Returns its `loss`. */
  close(): string | null {
    const loss = this.loss();
    this.#givenUp = true;
    closeQuietly(this.#file);
    return loss;
  }

  #write(bytes: Uint8Array): number {
    let at = 0;
    try {
      while (at < bytes.length) at += this.#file.writeSync(bytes.subarray(at));
    } catch (error) {
      this.#failure = describeError(error);
    }
    this.#saved += at;
    return at;
  }

  /** Copies into blocks, since a small chunk may pin a large buffer, or be reused by its owner. */
  #hold(bytes: Uint8Array): void {
    while (bytes.length > 0) {
      let last = this.#held.at(-1);
      if (!last || last.bytes.length === BLOCK_BYTES) {
        this.#held.push(last = { offset: this.#offered, bytes: new Uint8Array(BLOCK_BYTES).subarray(0, 0) });
      }
      const used = last.bytes.length;
      const part = bytes.subarray(0, BLOCK_BYTES - used);
      last.bytes = new Uint8Array(last.bytes.buffer, 0, used + part.length);
      last.bytes.set(part, used);
      this.#offered += part.length;
      bytes = bytes.subarray(part.length);
      if (this.#held.length * BLOCK_BYTES <= MAX_HELD_BYTES) continue;
      this.#givenUp = true;
      this.#held.shift();
    }
  }
}
