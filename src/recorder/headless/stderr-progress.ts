const REMEMBERED_LINES = 8;
/** Only the end of a read is looked at, so that a flood costs little. */
const TAIL_BYTES = 4096;

/** Tells news on an agent's stderr from a timer, which repeats its line with other numbers. */
export class StderrProgress {
  readonly #decoder = new TextDecoder();
  readonly #recent: string[] = [];

  /** Whether these bytes say anything that the last few lines did not. */
  isNews(bytes: Uint8Array): boolean {
    let isNews = false;
    for (const line of this.#decoder.decode(bytes.subarray(-TAIL_BYTES)).split(/[\r\n]/)) {
      // `59s` becomes `1m 0.5s`, and a spinner turns, without either being news.
      const shape = line.replace(/\d+(ms|[hms]\b)?/g, "").replace(/\P{L}/gu, "");
      if (shape === "" || this.#recent.includes(shape)) continue;
      if (this.#recent.push(shape) > REMEMBERED_LINES) this.#recent.shift();
      isNews = true;
    }
    return isNews;
  }
}
