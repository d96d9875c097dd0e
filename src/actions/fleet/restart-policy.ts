// The roster compared with reality. It sees only a seat and the runs that have carried its name.
import { isSeatStart } from "./seat-runs.ts";
import type { Seat } from "../../store/config/roster-file.ts";
import { byStart, type RunEntry, startTime } from "../../monitor/entry.ts";
import { EXIT_NOT_EXECUTABLE, EXIT_NOT_FOUND } from "../../base/os/programs.ts";
import { lacksConversation } from "../../model/state/resume.ts";

const STARTING_MS = 30_000;
/** A run that lasted this long did not fail at starting, so it ends a streak of failures. */
const ESTABLISHED_MS = 10 * 60_000;
const FIRST_DELAY_MS = 60_000;
const MAX_DELAY_MS = 3_600_000;
/** A run's own failure is likely to recur; a kill from outside, less so. */
const STRIKES = { ownFailure: 2, killed: 1, allowed: 3 } as const;
const EXIT_NOT_STARTED = [EXIT_NOT_EXECUTABLE, EXIT_NOT_FOUND];

export type SeatState =
  | { kind: "starting" | "running"; run: RunEntry }
  /** Over, and not to be restarted. */
  | { kind: "finished" | "failed"; run: RunEntry }
  | { kind: "missing"; run: RunEntry | null }
  | { kind: "backing-off"; run: RunEntry; untilMs: number; failures: number };

/** `runs` are those with the seat's name, in any order. */
export function decideRestart(restart: Seat["restart"], runs: readonly RunEntry[], now: number): SeatState {
  const newestFirst = runs.toSorted((a, b) => byStart(b, a));
  const open = newestFirst.find((run) => run.open);
  if (open) {
    const isNew = open.state?.status === "starting" && now - startTime(open) < STARTING_MS;
    return { kind: isNew ? "starting" : "running", run: open };
  }
  const [last] = newestFirst;
  if (!last) return { kind: "missing", run: null };
  if (restart === "crashed") {
    // What took the seat's name after its start, as `send` does, can finish the seat but never reopen it.
    const sinceStart = newestFirst.slice(0, Math.max(0, newestFirst.findIndex(isSeatStart)) + 1);
    const ended = sinceStart.find(ranToItsEnd);
    if (ended) return { kind: ended.health === "done" ? "finished" : "failed", run: ended };
  }

  const streakEnd = newestFirst.findIndex((run) => strikesFor(run) === 0);
  const streak = newestFirst.slice(0, streakEnd < 0 ? undefined : streakEnd);
  const excess = streak.reduce((sum, run) => sum + strikesFor(run), 0) - STRIKES.allowed;
  const delay = Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** Math.floor(excess / STRIKES.ownFailure));
  const untilMs = (last.changed ?? 0) + delay;
  // An end that lies in the future means that the clock was set back, and must not hold a seat for ever.
  if (excess <= 0 || untilMs <= now || untilMs > now + 2 * MAX_DELAY_MS) return { kind: "missing", run: last };
  return { kind: "backing-off", run: last, untilMs, failures: streak.length };
}

/** Shutting a machine down cancels its runs, so a cancelled one has not finished any more than a killed one has. */
export function ranToItsEnd(run: RunEntry): boolean {
  // It never got to its work.
  if (failedToResume(run)) return false;
  return run.health !== "cancelled" && !wasKilled(run) && !EXIT_NOT_STARTED.includes(run.state?.outcome?.exit ?? 0);
}

export function failedToResume({ health, state }: RunEntry): boolean {
  return health === "failed" && state !== null && lacksConversation(state);
}

function wasKilled({ health, state }: RunEntry): boolean {
  return health === "crashed" || (health === "failed" && !state?.result && (state?.outcome?.exit ?? 0) > 128);
}

function strikesFor(run: RunEntry): number {
  const lasted = (run.changed ?? 0) - startTime(run);
  if (failedToResume(run)) return STRIKES.ownFailure;
  const blameless = run.health === "done" || run.health === "cancelled" ||
    run.snapshot?.heartbeat?.recorder === "rebooted";
  return blameless || lasted >= ESTABLISHED_MS ? 0 : wasKilled(run) ? STRIKES.killed : STRIKES.ownFailure;
}

/** Runs by their name. */
export function byName(runs: readonly RunEntry[]): Map<string | null, RunEntry[]> {
  return Map.groupBy(runs.filter(({ name, kind }) => name !== null && kind === "run"), ({ name }) => name);
}
