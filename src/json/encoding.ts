import { concat } from "./lines.ts";

/** The encoding that a byte order mark announces. PowerShell saves redirected output as UTF-16. */
export function encodingOf(start: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if (start[0] === 0xff && start[1] === 0xfe) return "utf-16le";
  return start[0] === 0xfe && start[1] === 0xff ? "utf-16be" : "utf-8";
}

/** Passes UTF-8 through untouched, and turns a stream that starts with a UTF-16 byte order mark into UTF-8. */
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
      if (encodingOf(bytes) !== "utf-8") this.#utf16 = new TextDecoder(encodingOf(bytes));
    }
    return this.#utf16 ? new TextEncoder().encode(this.#utf16.decode(bytes, { stream: true })) : bytes;
  }
}
