import { truncateLine } from "../../base/text/sanitise.ts";
import { Utf8Normaliser } from "../../base/json/encoding.ts";
import { LineSplitter, MAX_LINE_BYTES } from "../../base/json/lines.ts";
import { isObject, type JsonObject, tryParse } from "../../base/json/narrow.ts";

export interface EventHandler {
  /** Returns false for an event of the wrong shape. */
  event(event: JsonObject): boolean;
  /** A line that gave no event. `cutShort`: a last line that stops in the middle of one. `isPlain`: it is prose. */
  skipped(warning: string, cutShort: boolean, isPlain?: boolean): void;
}

/** Reads JSON events: one per line, or pretty-printed, or in one array as `--output-format json --verbose` gives. */
export class EventReader {
  readonly #handler: EventHandler;
  readonly #utf8 = new Utf8Normaliser();
  readonly #lines = new LineSplitter({
    line: (text, whole) => this.#onLine(text, whole),
    tooLong: () => {
      this.#lineNumber++;
      this.#skipEvent(`the line is longer than ${MAX_LINE_BYTES / 1024 / 1024} MiB`);
    },
  });
  #lineNumber = 0;
  #pretty: string | null = null;

  constructor(handler: EventHandler) {
    this.#handler = handler;
  }

  push(bytes: Uint8Array): void {
    this.#lines.push(this.#utf8.push(bytes));
  }

  end(): void {
    this.#lines.end();
    if (this.#pretty !== null) this.#parse(this.#pretty, false);
  }

  #onLine(line: string, whole: boolean): void {
    this.#lineNumber++;
    if (this.#pretty !== null) {
      const soFar = this.#pretty;
      this.#pretty = null;
      if (/^[}\]]\s*$/.test(line)) return this.#parse(soFar + line, whole);
      if (/^(\s|$)/.test(line) && soFar.length < MAX_LINE_BYTES) return void (this.#pretty = soFar + line);
      this.#parse(soFar, true);
    }
    if (line.length <= 2 && /^[{[]\s?$/.test(line)) this.#pretty = line;
    else if (line[0] === "{" || line.trim() !== "") this.#parse(line, whole);
  }

  #parse(text: string, whole: boolean): void {
    const value = tryParse(text);
    if (value === undefined) {
      const warning = `malformed JSON event near input line ${this.#lineNumber}, skipped: ${
        truncateLine(text, 60).trimEnd()
      }`;
      return this.#handler.skipped(warning, !whole && text[0] === "{", text[0] !== "{");
    }
    if (isObject(value)) return this.#deliver(value);
    if (!Array.isArray(value) || value.length === 0 || !value.every(isObject)) {
      return this.#skipEvent("non-object JSON event");
    }
    for (const event of value) this.#deliver(event);
  }

  #deliver(event: JsonObject): void {
    if (!this.#handler.event(event)) this.#skipEvent("invalid event shape");
  }

  #skipEvent(reason: string): void {
    this.#handler.skipped(`skipped event near input line ${this.#lineNumber}: ${reason}`, false);
  }
}
