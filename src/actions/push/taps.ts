import { sleep } from "../../base/os/time.ts";
import type { NtfyTopic } from "./ntfy.ts";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

/** Hears buttons being tapped, over one connection that is open only while a button waits. */
export class Taps {
  readonly #waiting = new Map<string, () => void>();
  #connection: AbortController | null = null;

  /** Calls `onTap` when a button posts this secret, or has already. */
  expect(topic: NtfyTopic, secrets: readonly string[], onTap: (secret: string) => void): Disposable {
    const forget = (): void => {
      for (const secret of secrets) this.#waiting.delete(secret);
      if (this.#waiting.size === 0) this.#connection?.abort();
    };
    // The first tap uses up every button of its push.
    for (const secret of secrets) this.#waiting.set(secret, () => (forget(), onTap(secret)));
    // A new connection reads the topic from its start, and so finds a tap that came while nothing listened.
    this.#connection?.abort();
    void this.#listen(topic, (this.#connection = new AbortController()).signal);
    return { [Symbol.dispose]: forget };
  }

  async #listen(topic: NtfyTopic, stop: AbortSignal): Promise<void> {
    for (let pause = FIRST_PAUSE_MS; !stop.aborted; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const began = Date.now();
      try {
        for await (const posted of topic.answers(stop)) this.#waiting.get(posted)?.();
      } catch {
        // `notify --test` says why answers cannot be read.
      }
      if (Date.now() - began > LONGEST_PAUSE_MS) pause = FIRST_PAUSE_MS;
      if (!stop.aborted) await sleep(pause);
    }
  }
}
