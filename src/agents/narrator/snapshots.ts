import { BoundedMap } from "./bounded-map.ts";

const TIME_KEY = /elapsed|duration|^time(stamp)?$/i;
const TIME_TAKEN = /\b(\d{1,2}(:\d\d){1,2}|(\d{1,9}(\.\d{1,9})? ?(ms|s|secs?|seconds?|m|mins?|minutes?|h) ?){1,3})\b/g;

/** Tells new work from a keep-alive, for events that repeat all that a call has given so far. */
export class Snapshots {
  readonly #hashes = new BoundedMap<string | null, number>();

  /** Whether this differs from the last snapshot with the same id in more than the time taken. */
  isNew(id: string | null, snapshot: unknown): boolean {
    const text = JSON.stringify(snapshot ?? null, (key, value) => TIME_KEY.test(key) ? undefined : value)
      .replace(TIME_TAKEN, "");
    let hash = 0;
    for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
    const changed = hash !== this.#hashes.get(id);
    this.#hashes.set(id, hash);
    return changed;
  }
}
