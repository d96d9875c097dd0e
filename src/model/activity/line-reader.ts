import { type Activity, type Tag, TAGS } from "./activity.ts";
import { StreamSanitiser } from "../../base/text/sanitise.ts";
import { parseTagLine } from "./parse.ts";

/** A longer line is prose, whatever it starts with, so that no reader has to hold more than this back. */
export const MAX_TAG_LINE = 16_384;

const TAG_START = new RegExp(`^\\[(${TAGS.join("|")})\\](?: |$)`);
const EVERY_TAG: ReadonlySet<Tag> = new Set(TAGS);

/**
 * Turns untrusted text, arriving in pieces, into activities. Prose is passed on at once; only a line that may still
 * turn out to be a tag line is held back. A tag outside `allowed`, or a line that `isForged`, becomes prose with one
 * leading space, which is how an agent's words are kept from forging state.
 */
export class LineReader {
  readonly #allowed: ReadonlySet<Tag>;
  readonly #isForged: (activity: Activity) => boolean;
  readonly #cleaner = new StreamSanitiser();
  #held = "";
  #inProse = false;

  constructor(allowed: ReadonlySet<Tag> = EVERY_TAG, isForged: (activity: Activity) => boolean = () => false) {
    this.#allowed = allowed;
    this.#isForged = isForged;
  }

  /** Whether the last line has begun and not ended. */
  get midLine(): boolean {
    return this.#inProse || this.#held !== "";
  }

  push(piece: string, out: Activity[] = []): Activity[] {
    const text = this.#cleaner.push(piece);
    let from = 0;
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", from)) {
      this.#take(text.slice(from, at), true, out);
      from = at + 1;
    }
    if (from < text.length) this.#take(text.slice(from), false, out);
    return out;
  }

  /** Ends the current line, if one has begun. The reader can be used again afterwards. */
  endLine(out: Activity[] = []): Activity[] {
    this.#cleaner.reset();
    if (this.midLine) this.#take("", true, out);
    return out;
  }

  #take(piece: string, endsLine: boolean, out: Activity[]): void {
    if (this.#inProse) return this.#prose(piece, endsLine, out);
    const line = this.#held + piece;
    this.#held = "";
    if (line[0] !== "[") return this.#prose(line, endsLine, out);

    const start = TAG_START.exec(line);
    const undecided = !endsLine && !line.includes(" ") && TAGS.some((tag) => `[${tag}]`.startsWith(line));
    if (undecided) this.#held = line;
    else if (!start) this.#prose(line, endsLine, out);
    else if (!this.#allowed.has(start[1] as Tag) || line.length > MAX_TAG_LINE) this.#prose(` ${line}`, endsLine, out);
    else if (!endsLine) this.#held = line;
    else {
      const activity = parseTagLine(start[1] as Tag, line.slice(start[0].length));
      out.push(this.#isForged(activity) ? { kind: "text", text: ` ${line}`, endsLine } : activity);
    }
  }

  #prose(text: string, endsLine: boolean, out: Activity[]): void {
    this.#inProse = !endsLine;
    out.push({ kind: "text", text, endsLine });
  }
}

/** Reads activity lines from bytes, such as those of `display.txt`. */
export class DisplayReader {
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  readonly #lines = new LineReader();

  push(bytes: Uint8Array): Activity[] {
    return this.#lines.push(this.#decoder.decode(bytes, { stream: true }));
  }

  end(): Activity[] {
    return this.#lines.endLine(this.#lines.push(this.#decoder.decode()));
  }
}
