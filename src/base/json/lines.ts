/** The longest line that is parsed. A longer one is still recorded. */
export const MAX_LINE_BYTES = 64 * 1024 * 1024;

const LF = 0x0a;
const SMALL_PART = 256;

export interface LineHandler {
  /** `whole` is false for a last line that no newline ended. */
  line(text: string, whole: boolean): void;
  tooLong(): void;
}

/** Splits bytes on LF alone: agents put U+2028 and bare CRs inside their events. Memory is bounded by one line. */
export class LineSplitter {
  readonly #handler: LineHandler;
  readonly #decoder = new TextDecoder();
  #parts: Uint8Array[] = [];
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
    if (from === bytes.length) return;
    this.#size += bytes.length - from;
    if (this.#size > MAX_LINE_BYTES) this.#parts = [];
    else keepCopy(this.#parts, bytes.subarray(from));
  }

  end(): void {
    if (this.#size > 0) this.#endLine(new Uint8Array(), false);
  }

  #endLine(last: Uint8Array, whole: boolean): void {
    const size = this.#size + last.length;
    const parts = this.#parts;
    if (this.#size > 0) this.#parts = [];
    this.#size = 0;
    if (size > MAX_LINE_BYTES) this.#handler.tooLong();
    else this.#handler.line(this.#decoder.decode(size === last.length ? last : concat([...parts, last])), whole);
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
