import type { Health } from "../../model/health/health.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import type { RunMonitor } from "../../monitor/run-monitor.ts";
import { Timer } from "../../base/os/time.ts";

export const WAIT_EXITS = { done: 0, otherwise: 1, needsPerson: 3, timeout: 124 } as const;

const LOCAL_POLL_MS = 200;

export interface WaitOptions {
  any?: boolean;
  /** Wait for exactly one of these, instead of for the end. */
  until?: readonly Health[];
  /** The number of a request that the caller knows of. A block on that, or on an earlier one, is no news. */
  after?: number;
  timeoutMs?: number;
}

/** Requests are `r1`, `r2` and so on. NaN for anything else. */
export function requestNumber(id: string): number {
  return Number(/^r(\d+)$/.exec(id)?.[1]);
}

function isKnownBlock({ health, state }: RunEntry, after: number): boolean {
  const requests = state?.requests ?? [];
  return health === "blocked" && requests.length > 0 && requests.every(({ id }) => requestNumber(id) <= after);
}

/** The exit status that these healths call for, or null to keep waiting. */
export function waitVerdict(entries: readonly RunEntry[], { any, until, after = 0 }: WaitOptions): number | null {
  const over = entries.filter(({ open }) => !open);
  if (until) {
    const reached = entries.filter(({ health }) => until.includes(health));
    const neverWill = over.filter((entry) => !reached.includes(entry));
    if (reached.length >= (any ? 1 : entries.length)) return WAIT_EXITS.done;
    return neverWill.length >= (any ? entries.length : 1) ? WAIT_EXITS.otherwise : null;
  }
  // A machine that is offline may well come back by itself.
  const alarms = entries.filter((run) => run.open && run.needsPerson && run.health !== "offline");
  if (alarms.some((run) => !isKnownBlock(run, after))) return WAIT_EXITS.needsPerson;
  if (over.length < (any ? 1 : entries.length)) return null;
  return over.every(({ health }) => health === "done") ? WAIT_EXITS.done : WAIT_EXITS.otherwise;
}

/** Waits for a verdict. Each run is polled on its own, so a silent machine holds up no other, nor the timeout. */
export async function waitFor(
  runs: readonly Pick<RunMonitor, "look">[],
  firstLooks: readonly RunEntry[],
  options: WaitOptions,
): Promise<{ exit: number; entries: RunEntry[] }> {
  const entries = [...firstLooks];
  const verdict = Promise.withResolvers<number>();
  const timers = runs.map(() => new Timer());
  const deadline = new Timer();
  let waiting = true;
  const consider = (at: number): void => {
    const exit = waitVerdict(entries, options);
    if (exit !== null) return verdict.resolve(exit);
    if (!waiting || !entries[at]!.open) return;
    const { machine } = entries[at]!;
    timers[at]!.start(machine.remote ? machine.pollMs : LOCAL_POLL_MS, () => {
      runs[at]!.look().then((entry) => {
        entries[at] = entry;
        consider(at);
      }, (error) => waiting && verdict.reject(error));
    });
  };
  runs.forEach((_, at) => consider(at));
  if (options.timeoutMs !== undefined) deadline.start(options.timeoutMs, () => verdict.resolve(WAIT_EXITS.timeout));
  try {
    return { exit: await verdict.promise, entries: [...entries] };
  } finally {
    waiting = false;
    for (const timer of [deadline, ...timers]) timer.cancel();
  }
}
