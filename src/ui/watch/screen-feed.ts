import { peekAt } from "../../actions/control/window.ts";
import { errorMessage } from "../../base/os/errors.ts";
import { Timer } from "../../base/os/time.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import type { RunEntry } from "../../monitor/entry.ts";

const LOCAL_MS = 400;
/** Each look at another machine starts a program there. */
const REMOTE_MS = 1200;

/** An agent's screen, or why it cannot be seen now. */
export type Peek = { screen: string } | { problem: string };

/** Reads a run's screen again and again, for as long as one is wanted. */
export class ScreenFeed {
  readonly #wanted: () => { key: string; entry: RunEntry | null } | null;
  readonly #show: (key: string, peek: Peek) => void;
  readonly #timer = new Timer();
  #reading = false;

  constructor(wanted: () => { key: string; entry: RunEntry | null } | null, show: (key: string, peek: Peek) => void) {
    this.#wanted = wanted;
    this.#show = show;
  }

  /** Starts to read, unless it is doing so. */
  wake(): void {
    if (!this.#reading && !this.#timer.running) void this.#read();
  }

  close(): void {
    this.#timer.cancel();
  }

  async #read(): Promise<void> {
    const { key, entry } = this.#wanted() ?? {};
    if (key === undefined) return;
    this.#reading = true;
    const peek = entry
      ? await peekAt(entry).then(
        (screen) => ({ screen }),
        (error) => ({ problem: truncateLine(errorMessage(error), 500) }),
      )
      : { problem: "its record has been deleted." };
    this.#reading = false;
    this.#show(key, peek);
    if (this.#wanted()) this.#timer.start(entry?.machine.remote ? REMOTE_MS : LOCAL_MS, () => void this.#read());
  }
}
