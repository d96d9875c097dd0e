import { describeError } from "../../base/os/errors.ts";
import { closeQuietly, fileInfo, PRIVATE_FILE, removeQuietly } from "../../base/os/files.ts";

const SPACE = 0x20;

/** A JSON file that is replaced again and again. The latest version stays open, for when no new file can be made. */
export class ReplacedFile {
  /** Why the last `replace` failed, if it did. */
  obstacle: string | null = null;
  readonly #path: string;
  readonly #encoder = new TextEncoder();
  #current: Deno.FsFile | null = null;

  constructor(path: string) {
    this.#path = path;
  }

  /** In one step, so that a reader sees the old contents or the new. Returns whether it worked. */
  replace(json: string): boolean {
    const temporary = `${this.#path}.tmp`;
    let file: Deno.FsFile | null = null;
    try {
      file = Deno.openSync(temporary, { write: true, create: true, truncate: true, mode: PRIVATE_FILE });
      writeAt(file, null, this.#encoder.encode(json));
      Deno.renameSync(temporary, this.#path);
      [file, this.#current, this.obstacle] = [this.#current, file, null];
    } catch (error) {
      removeQuietly(temporary);
      this.obstacle = error instanceof Deno.errors.NotFound ? "its folder has been deleted" : describeError(error);
    }
    closeQuietly(file);
    return this.obstacle === null;
  }

  /** The last resort, which needs no free block and no writable folder, though a reader may catch it half done. */
  overwrite(json: string): boolean {
    const file = this.#current;
    try {
      if (!file) return false;
      const { size, ino } = file.statSync();
      if (fileInfo(this.#path)?.ino !== ino) return false;
      const bytes = this.#encoder.encode(json);
      const padded = new Uint8Array(Math.max(size, bytes.length)).fill(SPACE);
      // Growing is what can fail, so it is done first, with spaces that leave the old contents valid.
      writeAt(file, size, padded.subarray(size));
      padded.set(bytes);
      writeAt(file, 0, padded);
      file.truncateSync(bytes.length);
      return true;
    } catch {
      return false;
    }
  }

  close(): void {
    closeQuietly(this.#current);
    this.#current = null;
  }
}

function writeAt(file: Deno.FsFile, offset: number | null, bytes: Uint8Array): void {
  if (offset !== null) file.seekSync(offset, Deno.SeekMode.Start);
  for (let at = 0; at < bytes.length;) at += file.writeSync(bytes.subarray(at));
}
