import { formatBytes } from "../../base/text/units.ts";

/** The most that is kept of one input or output, in characters: half from its start and half from its end. */
export const MAX_KEPT = 256 * 1024;
const HALF = MAX_KEPT / 2;
/** Longer than any token. */
const MAX_WORD = 4096;

/** Text that may arrive in pieces, of which only the two ends are kept if it is very long. */
export class ClippedText {
  #head = "";
  #tail = "";
  #length = 0;

  constructor(text = "") {
    this.add(text);
  }

  get kept(): number {
    return Math.min(this.#length, MAX_KEPT);
  }

  get isClipped(): boolean {
    return this.#length > MAX_KEPT;
  }

  add(piece: string): void {
    const room = HALF - this.#head.length;
    this.#length += piece.length;
    // A slice alone would keep all of a huge piece alive.
    this.#head += piece.length > MAX_KEPT ? structuredClone(piece.slice(0, room)) : piece.slice(0, room);
    this.#tail += piece.slice(room);
    if (this.#tail.length > MAX_KEPT) this.#tail = structuredClone(this.#tail.slice(-HALF));
  }

  toString(): string {
    return this.isClipped ? joinEnds(this.#head, this.#tail.slice(-HALF), this.#length) : this.#head + this.#tail;
  }
}

/** The two ends of a longer text. The words at the cut go too, since half a secret would not be recognised. */
export function joinEnds(head: string, tail: string, length: number): string {
  const lastWord = head.slice(-MAX_WORD).split(/\s/).at(-1)!;
  const [start, end] = [head.slice(0, head.length - lastWord.length), tail.replace(/^\S{0,4096}/, "")];
  return `${start}\n[${formatBytes(length - start.length - end.length)} left out]\n${end}`;
}
