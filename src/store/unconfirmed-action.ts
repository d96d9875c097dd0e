import { fileInfo, readRegularFile, removeQuietly } from "../base/os/files.ts";
import { tryLock } from "../base/os/lock.ts";
import { homeFolder } from "./record/layout.ts";

/** After this long, the same command is taken to be meant anew. */
const REMEMBERED_MS = 12 * 3_600_000;

/**
 * A note of something asked of another machine, kept until that machine has confirmed it. A repeat of the command
 * finds the note, and so does not act twice. Where the home folder cannot be written, nothing is noted.
 */
export class UnconfirmedAction implements Disposable {
  /** What an earlier attempt noted and when, if that was never confirmed. */
  readonly earlier: { note: string; atMs: number } | null = null;
  #path: string | null = null;
  #lock: Disposable | null = null;

  /** `identity` is whatever makes two commands the same one. */
  static async open(...identity: unknown[]): Promise<UnconfirmedAction> {
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(identity)));
    return new UnconfirmedAction(new Uint8Array(digest).toHex());
  }

  private constructor(key: string) {
    try {
      // Equal commands that run at the same time are not repeats of each other.
      for (let slot = 0; !this.#lock; slot++) {
        this.#lock = tryLock(this.#path = `${homeFolder()}/unconfirmed/${key}-${slot}`);
      }
    } catch {
      this.#path = null;
      return;
    }
    const note = readRegularFile(this.#path!, 8192).text;
    const atMs = fileInfo(this.#path!)?.mtime?.getTime() ?? 0;
    if (note && Date.now() - atMs < REMEMBERED_MS) this.earlier = { note, atMs };
  }

  /** Notes an attempt before it is made. Returns whether the note could be kept. */
  begin(note: string): boolean {
    try {
      if (this.#path && note !== this.earlier?.note) Deno.writeTextFileSync(this.#path, note);
      return this.#path !== null;
    } catch {
      return false;
    }
  }

  /** Forgets the attempt, now that its outcome is known. */
  settle(): void {
    if (this.#path) removeQuietly(this.#path);
    this.#path = null;
  }

  [Symbol.dispose](): void {
    if (this.#path && fileInfo(this.#path)?.size === 0) this.settle();
    this.#lock?.[Symbol.dispose]();
  }
}
