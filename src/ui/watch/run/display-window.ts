import { concat } from "../../../base/json/lines.ts";
import { describeError } from "../../../base/os/errors.ts";
import type { RecordReader } from "./record-reader.ts";
import type { Excerpt } from "./source-lines.ts";

/** The most that is kept on each side of the focus. */
const REACH = 128 * 1024;
/** With less than this on one side, more is fetched before anyone scrolls that far. */
const MARGIN = REACH / 2;
const NO_BYTES = new Uint8Array();

export type WindowChange = "changed" | "restarted";

/** The part of `display.txt` around one place in it. The rest stays on its machine, however large the file is. */
export class DisplayWindow {
  /** Null until the file has been read. A new object whenever anything in it changes. */
  excerpt: Excerpt | null = null;
  /** Whether the latest read found no file. What was read before is kept. */
  missing = false;
  /** Why the latest read failed. Untrusted. */
  problem: string | null = null;
  readonly #reader: RecordReader;
  readonly #notify: (change: WindowChange) => void;
  #focus: number | "end" = "end";
  #busy = false;
  #pollDue = false;

  constructor(reader: RecordReader, notify: (change: WindowChange) => void) {
    this.#reader = reader;
    this.#notify = notify;
  }

  focusOn(place: number | "end"): void {
    if (place === this.#focus) return;
    this.#focus = place;
    void this.#fill();
  }

  /** Looks for what has been added. */
  poll(): void {
    this.#pollDue = true;
    void this.#fill();
  }

  async #fill(): Promise<void> {
    if (this.#busy) return;
    this.#busy = true;
    for (let range; (range = this.#nextRead());) {
      this.#pollDue = false;
      const { excerpt, missing, problem } = this;
      const progressed = await this.#read(...range);
      if (excerpt && this.excerpt!.size < excerpt.size) this.#notify("restarted");
      else if (excerpt !== this.excerpt || missing !== this.missing || problem !== this.problem) {
        this.#notify("changed");
      }
      // A read that brought nothing is tried again by the next poll, not at once.
      if (!progressed && !this.#pollDue) break;
      if (this.missing || this.problem !== null) break;
    }
    this.#busy = false;
  }

  #nextRead(): [offset: number, length: number] | null {
    if (!this.excerpt) return [-REACH, REACH];
    const { start, bytes, size } = this.excerpt;
    const end = start + bytes.length;
    const centre = this.#centre(size);
    const from = Math.max(0, centre - REACH);
    if (centre < start || centre > end + MARGIN) return this.#focus === "end" ? [-REACH, REACH] : [from, 2 * REACH];
    if (start > Math.max(0, centre - MARGIN)) return [from, start - from];
    const wanted = this.#pollDue || end < Math.min(size, centre + MARGIN);
    return wanted ? [end, Math.max(0, centre + REACH - end)] : null;
  }

  #centre(size: number): number {
    return this.#focus === "end" ? size : Math.min(size, this.#focus);
  }

  /** Whether the read told us anything new. */
  async #read(offset: number, length: number): Promise<boolean> {
    let part;
    try {
      part = await this.#reader.read("display", offset, length);
    } catch (error) {
      this.problem = describeError(error);
      return false;
    }
    this.problem = null;
    this.missing = !part;
    if (!part) return false;
    const { size, bytes } = part;
    const before = this.excerpt;
    if (before && size < before.size) this.excerpt = { start: 0, bytes: NO_BYTES, size };
    else if (before && bytes.length === 0) this.excerpt = size === before.size ? before : { ...before, size };
    else {
      const fresh = { start: offset < 0 ? Math.max(0, size + offset) : offset, bytes, size };
      this.excerpt = around(before ? joined(before, fresh) : fresh, this.#centre(size));
    }
    return this.excerpt !== before;
  }
}

/** Both excerpts if one ends where the other begins, else the fresh one. */
function joined(old: Excerpt, fresh: Excerpt): Excerpt {
  const [first, second] = old.start <= fresh.start ? [old, fresh] : [fresh, old];
  if (first.start + first.bytes.length !== second.start) return fresh;
  return { start: first.start, bytes: concat([first.bytes, second.bytes]), size: fresh.size };
}

function around({ start, bytes, size }: Excerpt, centre: number): Excerpt {
  const index = (offset: number): number => Math.min(bytes.length, Math.max(0, offset - start));
  const from = index(centre - REACH);
  return { start: start + from, bytes: bytes.subarray(from, index(centre + REACH)), size };
}
