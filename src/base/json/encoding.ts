import { concat } from "./lines.ts";

/** Detects UTF-16, which PowerShell saves, by its byte order mark or by ASCII between zero bytes. */
function detectEncoding(start: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if (start[0] === 0xff && start[1] === 0xfe) return "utf-16le";
  if (start[0] === 0xfe && start[1] === 0xff) return "utf-16be";
  const zerosAt = (side: number): boolean =>
    start.length >= 8 && start.subarray(0, 16).every((byte, at) => (byte === 0) === (at % 2 === side));
  return zerosAt(1) ? "utf-16le" : zerosAt(0) ? "utf-16be" : "utf-8";
}

/** A whole file's text, without its byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(detectEncoding(bytes)).decode(bytes);
}

/** Decodes UTF-8 or UTF-16. Null for any other encoding, since a guess would silently change words and paths. */
export function decodeStrictly(bytes: Uint8Array): string | null {
  try {
    return new TextDecoder(detectEncoding(bytes), { fatal: true }).decode(bytes);
  } catch {
    return null;
  }
}

/** Passes UTF-8 through untouched, and turns a stream that starts as UTF-16 into UTF-8. */
export class Utf8Normaliser {
  #first: Uint8Array | null = new Uint8Array();
  #utf16: TextDecoder | null = null;

  push(bytes: Uint8Array): Uint8Array {
    if (this.#first) {
      if (this.#first.length > 0) bytes = concat([this.#first, bytes]);
      if (bytes.length === 0 || (bytes.length === 1 && bytes[0]! >= 0xfe)) {
        this.#first = bytes.slice();
        return new Uint8Array();
      }
      this.#first = null;
      if (detectEncoding(bytes) !== "utf-8") this.#utf16 = new TextDecoder(detectEncoding(bytes));
    }
    return this.#utf16 ? new TextEncoder().encode(this.#utf16.decode(bytes, { stream: true })) : bytes;
  }
}
