/** Banners and rc files may print this much before a reply starts. */
const MAX_NOISE_BYTES = 256 * 1024;

export class GarbledReply extends Error {}

/** Finds one reply in whatever a remote shell prints. The marker is random, so no file's contents can imitate it. */
export class Frame {
  readonly #marker: string;
  readonly #begin: Uint8Array;
  readonly #end: Uint8Array;
  readonly #maxBytes: number;
  /** What has come since the start, or since the reply began. One buffer, so that no parts wait to be collected. */
  #buffer: ArrayBuffer = new ArrayBuffer(0);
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
    if (this.#size + chunk.length > this.#buffer.byteLength) {
      this.#buffer = this.#buffer.transfer(Math.ceil(1.5 * (this.#size + chunk.length)));
    }
    const bytes = new Uint8Array(this.#buffer, 0, this.#size + chunk.length);
    bytes.set(chunk, this.#size);
    const marker = this.#begun ? this.#end : this.#begin;
    const at = find(bytes, marker, Math.max(0, this.#size - marker.length + 1));
    this.#size = bytes.length;
    if ((at >= 0 ? at : bytes.length - marker.length + 1) > (this.#begun ? this.#maxBytes : MAX_NOISE_BYTES)) {
      throw new GarbledReply("the answer is garbled: it does not end");
    }
    if (at < 0) return;
    if (this.#begun) return void (this.#reply = bytes.subarray(0, at));
    this.#begun = true;
    this.#size = 0;
    this.push(bytes.slice(at + marker.length));
  }
}

/** Parses a reply and frees its bytes at once. The collector would leave a large board's for a long time. */
export function consume<Parsed>(reply: Uint8Array, parse: (reply: Uint8Array) => Parsed): Parsed {
  const parsed = parse(reply);
  (reply.buffer as ArrayBuffer).transfer(0);
  return parsed;
}

function find(bytes: Uint8Array, wanted: Uint8Array, from: number): number {
  for (let at = bytes.indexOf(wanted[0]!, from); at >= 0; at = bytes.indexOf(wanted[0]!, at + 1)) {
    if (wanted.every((byte, offset) => bytes[at + offset] === byte)) return at;
  }
  return -1;
}
