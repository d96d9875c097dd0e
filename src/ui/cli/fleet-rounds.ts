import type { Step } from "../../actions/fleet/relay.ts";
import { WAIT_EXITS } from "../../actions/control/wait.ts";
import { printProblem } from "../../base/os/stdio.ts";
import { sleep } from "../../base/os/time.ts";
import { truncateLine } from "../../base/text/sanitise.ts";

const ROUND_MS = 2000;

/** The seats that `restart --when-idle` has still to come back to. No lock is held between its rounds. */
export class Rounds {
  #waiting = new Set<string>();
  readonly #told = new Set<string>();

  /** Notes a step of the seat called `label`, and says whether it is worth a line. */
  isNews(label: string, { kind }: Step): boolean {
    if (kind !== "not-idle") return true;
    this.#waiting.add(label);
    return !this.#told.has(label) && Boolean(this.#told.add(label));
  }

  /** Calls `round` for the seats that were not idle, until none is left. Resolves to the exit status. */
  async finish(round: (labels: string[]) => Promise<boolean>, timeoutMs = Infinity): Promise<number> {
    const giveUpAt = performance.now() + timeoutMs;
    let ok = true;
    while (this.#waiting.size > 0) {
      const labels = [...this.#waiting];
      if (performance.now() >= giveUpAt) {
        await printProblem(`the time ran out, and these were left running: ${truncateLine(labels.join(", "), 1000)}.`);
        return WAIT_EXITS.timeout;
      }
      await sleep(Math.min(ROUND_MS, giveUpAt - performance.now()));
      this.#waiting = new Set();
      ok = await round(labels) && ok;
    }
    return Number(!ok);
  }
}
