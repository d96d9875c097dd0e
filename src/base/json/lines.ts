/** The longest line that is parsed. A longer one is still recorded. */
export const MAX_LINE_BYTES = 64 * 1024 * 1024;

const LF = 0x0a;
const SMALL_PART = 256;
const MAX_KEPT_BYTES = 256 * 1024;

export interface LineHandler {
  /** `whole` is false for a last line that no newline ended. */
  line(text: string, whole: boolean): void;
  tooLong(): void;
}

/** Splits bytes on LF alone: agents put U+2028 and bare CRs inside their events. Memory is bounded by one line. */
export class LineSplitter {
  readonly #handler: LineHandler;
  readonly #decoder = new TextDecoder();
  /** The start of a line that has not ended. Most reads end inside a line, so the room is used again. */
  #held = new Uint8Array();
  #size = 0;

  constructor(handler: LineHandler) {
    this.#handler = handler;
  }

  push(bytes: Uint8Array): void {
    let from = 0;
    for (let at = bytes.indexOf(LF); at >= 0; at = bytes.indexOf(LF, from)) {
      this.#endLine(bytes.subarray(from, at), true);
      from = at + 1;
    }
    this.#hold(bytes.subarray(from));
  }

  end(): void {
    if (this.#size > 0) this.#endLine(new Uint8Array(), false);
  }

  #hold(bytes: Uint8Array): void {
    const at = this.#size;
    this.#size += bytes.length;
    if (this.#size > MAX_LINE_BYTES) return void (this.#held = new Uint8Array());
    if (this.#size > this.#held.length) {
      const larger = new Uint8Array(Math.min(2 * this.#size, MAX_LINE_BYTES));
      larger.set(this.#held.subarray(0, at));
      this.#held = larger;
    }
    this.#held.set(bytes, at);
  }

  #endLine(last: Uint8Array, whole: boolean): void {
    const isSplit = this.#size > 0;
    if (isSplit) this.#hold(last);
    const size = isSplit ? this.#size : last.length;
    const text = size > MAX_LINE_BYTES ? null : this.#decoder.decode(isSplit ? this.#held.subarray(0, size) : last);
    this.#size = 0;
    if (this.#held.length > MAX_KEPT_BYTES) this.#held = new Uint8Array();
    if (text === null) this.#handler.tooLong();
    else this.#handler.line(text, whole);
  }
}

/** Adds a copy to a list of parts. Small ones are joined, since each part costs some 200 bytes of its own. */
export function keepCopy(parts: Uint8Array[], bytes: Uint8Array): void {
  parts.push((parts.at(-1)?.length ?? SMALL_PART) < SMALL_PART ? concat([parts.pop()!, bytes]) : bytes.slice());
}

export function concat(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
