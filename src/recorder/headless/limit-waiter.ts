// Waits out the usage limits of one run, for as long in all as `--wait-for-limit` allows.

import { describeError } from "../../base/os/errors.ts";
import { sleep } from "../../base/os/time.ts";
import { formatDuration } from "../../base/text/units.ts";
import { remark } from "../../model/activity/facts.ts";
import { parseTime } from "../../model/state/run-state.ts";
import { describeLimit, LIMIT_WAIT, limitWait, localTime } from "../../model/state/usage-limit.ts";
import type { RunPlan } from "./plan-run.ts";
import type { Supervisor } from "./supervisor.ts";

const FIRST_PAUSE_MS = 60_000;
const LONGEST_PAUSE_MS = 30 * 60_000;
/** The vendor's clock may be a little behind ours. */
const MARGIN_MS = 1000;
const POLL_MS = 250;

/** When to try again; null when the time that is left will not do. `pauses` counts the fruitless ones so far. */
export function chooseNextTry(resetsMs: number | null, pauses: number, leftMs: number, now: number): number | null {
  if (leftMs <= 0) return null;
  if (resetsMs !== null && resetsMs > now) return resetsMs - now > leftMs ? null : resetsMs + MARGIN_MS;
  return now + Math.min(FIRST_PAUSE_MS * 2 ** pauses, LONGEST_PAUSE_MS, leftMs);
}

export class LimitWaiter {
  readonly #header: RunPlan["header"];
  readonly #supervisor: Supervisor;
  #waitedMs = 0;
  #pauses = 0;

  constructor(header: RunPlan["header"], supervisor: Supervisor) {
    this.#header = header;
    this.#supervisor = supervisor;
  }

  /** Waits if the agent has just failed at a limit, and says whether it should now be started again. */
  async waitOut(hasWorked: boolean): Promise<boolean> {
    const supervisor = this.#supervisor;
    const { limit } = supervisor.record.state;
    const { waitForLimitMs, queue } = this.#header.spec;
    if (!limit || supervisor.checkStop() !== null) return false;
    // The agent's own message may have been cut before its time.
    supervisor.write([remark("warn", describeLimit(limit, Date.now()))]);
    if (!waitForLimitMs) return false;
    if (hasWorked) this.#pauses = 0;
    const now = Date.now();
    const nextTry = chooseNextTry(parseTime(limit.resets_at), this.#pauses++, waitForLimitMs - this.#waitedMs, now);
    if (nextTry === null) {
      const allowed = formatDuration(waitForLimitMs / 1000);
      supervisor.write([remark("warn", `the usage limit outlasts --wait-for-limit, which is ${allowed}`)]);
      return false;
    }
    this.#waitedMs += nextTry - now;

    using _ = supervisor.suspendLimits();
    const slots = queue && await import("../../store/queue/slots.ts");
    if (slots) await slots.lendSlot(this.#header.id!).catch((error) => this.#warnOfQueue(error));
    // By the wall clock, since a timer stands still while the machine sleeps.
    await this.#wait(`trying again at ${localTime(nextTry, now)}`, nextTry, () => Date.now() >= nextTry);
    if (slots) {
      const regain = (): Promise<boolean> =>
        slots.tryRegainSlot(this.#header.id!).catch((error) => (this.#warnOfQueue(error), true));
      await this.#wait("its wait is over, and it takes the queue's next free place", null, regain);
    }
    return supervisor.checkStop() === null;
  }

  async #wait(text: string, until: number | null, isOver: () => boolean | Promise<boolean>): Promise<void> {
    const supervisor = this.#supervisor;
    while (supervisor.checkStop() === null && !await isOver()) {
      const { waiting } = supervisor.record.state;
      // Said again if a note of the recorder's has ended it.
      if (waiting?.kind !== LIMIT_WAIT || waiting.text !== text) {
        supervisor.write(limitWait(text, until && Math.max(1, until - Date.now())));
      }
      await sleep(POLL_MS);
    }
  }

  #warnOfQueue(error: unknown): void {
    this.#supervisor.write([remark("warn", `the queue could not be told of the wait: ${describeError(error)}`)]);
  }
}
