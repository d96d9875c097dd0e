import { sanitise } from "../../../base/text/sanitise.ts";
import { describeError } from "../../../base/os/errors.ts";
import { isTyped, type Key } from "../keys.ts";
import type { DisplayWindow } from "./display-window.ts";
import type { RecordReader } from "./record-reader.ts";
import { compileQuery, findLine, type LineQuery } from "./find-line.ts";
import type { Transcript } from "./transcript.ts";

const MAX_QUERY = 200;

/** The search of one run: typing a query, and going from match to match in the background. */
export class Search {
  /** What has been typed so far; null when the prompt is closed. */
  draft: string | null = null;
  /** "" when there is no search. */
  query = "";
  /** How the latest jump is going or went. Untrusted. */
  status = "";
  failed = false;
  readonly #reader: RecordReader;
  readonly #window: DisplayWindow;
  readonly #transcript: Transcript;
  readonly #redraw: () => void;
  /** The line of the latest match, until the user moves away from it. */
  #match: number | null = null;
  #running: AbortController | null = null;

  constructor(reader: RecordReader, window: DisplayWindow, transcript: Transcript, redraw: () => void) {
    this.#reader = reader;
    this.#window = window;
    this.#transcript = transcript;
    this.#redraw = redraw;
  }

  prompt(): void {
    this.stop();
    this.draft = "";
  }

  /** Takes a key while the prompt is open. False for one that means nothing there. */
  type(key: Key): boolean {
    const typed = [...this.draft ?? ""];
    if (key === "enter") {
      this.query = this.draft || this.query;
      this.draft = null;
    } else if (key === "escape" || (key === "backspace" && typed.length === 0)) this.draft = null;
    else if (key === "backspace") this.draft = typed.slice(0, -1).join("");
    else if (key === "ctrl+u") this.draft = "";
    else if (!isTyped(key)) return false;
    else if (typed.length < MAX_QUERY) this.draft += sanitise(key).replace(/\s/g, " ");
    this.#light();
    // From the end of a run, the match that is wanted is the latest.
    if (key === "enter") this.jump(this.#transcript.following);
    return true;
  }

  /** Goes to the next match, around the end of the run if need be. */
  jump(backwards: boolean): void {
    if (this.query === "") return;
    this.#running?.abort();
    this.#running = new AbortController();
    void this.#seek(backwards, this.#running.signal);
  }

  /** Gives up a jump that is under way. The next one starts from whatever is in sight by then. */
  stop(): void {
    this.#running?.abort();
    this.#match = null;
    this.#say("");
  }

  clear(): void {
    this.stop();
    this.query = "";
    this.#light();
  }

  #light(): void {
    const text = this.draft || this.query;
    this.#transcript.pattern = text === "" ? null : compileQuery(text);
  }

  #say(status: string, failed = false): void {
    this.status = status;
    this.failed = failed;
  }

  async #seek(backwards: boolean, signal: AbortSignal): Promise<void> {
    const size = this.#window.excerpt?.size ?? 0;
    const here = this.#match === null ? this.#transcript.offset ?? size : this.#match + Number(!backwards);
    let searched = 0;
    const passed = (bytes: number): void => {
      if (signal.aborted) return;
      this.#say(`searching ${Math.floor(100 * (searched += bytes) / size)}%`);
      this.#redraw();
    };
    const scan: LineQuery = { pattern: compileQuery(this.query), backwards, signal, passed };
    const side = (above: boolean): Promise<number | null> =>
      findLine(this.#reader, above ? 0 : here, above ? here : size, scan);
    this.#say("searching");
    try {
      const ahead = await side(backwards);
      const found = ahead ?? await side(!backwards);
      if (signal.aborted) return;
      if (found === null) this.#say("no match", true);
      else {
        this.#say(found === this.#match ? "only match" : ahead === null ? "wrapped around" : "");
        this.#transcript.reveal(this.#match = found);
      }
    } catch (error) {
      if (signal.aborted) return;
      this.#say(`search failed: ${describeError(error)}`, true);
    }
    this.#redraw();
  }
}
