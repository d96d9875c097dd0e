import { concat } from "../../base/json/lines.ts";

/** Banners and rc files may print this much before a reply starts. */
const MAX_NOISE_BYTES = 256 * 1024;

export class GarbledReply extends Error {}

/** Finds one reply in whatever a remote shell prints. The marker is random, so no file's contents can imitate it. */
export class Frame {
  readonly #marker: string;
  readonly #begin: Uint8Array;
  readonly #end: Uint8Array;
  readonly #maxBytes: number;
  readonly #parts: Uint8Array[] = [];
  /** Bytes that could be the start of the marker being looked for. */
  #undecided: Uint8Array = new Uint8Array();
  #size = 0;
  #begun = false;
  #reply: Uint8Array | null = null;

  constructor(maxBytes: number, marker: string = crypto.randomUUID().slice(-12)) {
    this.#marker = marker;
    this.#maxBytes = maxBytes;
    this.#begin = new TextEncoder().encode(`<${marker}\n`);
    this.#end = new TextEncoder().encode(`\n>${marker}\n`);
  }

  /** Null until the reply is complete. */
  get reply(): Uint8Array | null {
    return this.#reply;
  }

  get begun(): boolean {
    return this.#begun;
  }

  /** The script with its markers. It is one compound command, so a shell runs all of it or, if cut short, none. */
  wrap(script: string): string {
    const mark = (side: string): string => `printf '\\n${side}%s\\n' ${this.#marker}`;
    return `{ ${mark("<")}\n(${script}\n)\n${mark(">")};} </dev/null\n`;
  }

  /** Throws `GarbledReply` when there is more than any reply could be. */
  push(chunk: Uint8Array): void {
    if (this.#reply) return;
    const bytes = this.#undecided.length === 0 ? chunk : concat([this.#undecided, chunk]);
    const marker = this.#begun ? this.#end : this.#begin;
    const at = find(bytes, marker);
    const settled = at >= 0 ? at : Math.max(0, bytes.length - marker.length + 1);
    if ((this.#size += settled) > (this.#begun ? this.#maxBytes : MAX_NOISE_BYTES)) {
      throw new GarbledReply("the answer is garbled: it does not end");
    }
    if (this.#begun) this.#parts.push(bytes.subarray(0, settled));
    this.#undecided = at >= 0 ? new Uint8Array() : bytes.subarray(settled);
    if (at < 0) return;
    if (this.#begun) return void (this.#reply = concat(this.#parts));
    this.#begun = true;
    this.#size = 0;
    this.push(bytes.subarray(at + marker.length));
  }
}

function find(bytes: Uint8Array, wanted: Uint8Array): number {
  for (let at = bytes.indexOf(wanted[0]!); at >= 0; at = bytes.indexOf(wanted[0]!, at + 1)) {
    if (wanted.every((byte, offset) => bytes[at + offset] === byte)) return at;
  }
  return -1;
}
