import type { RunEntry } from "../../../monitor/entry.ts";
import { liveElapsed, type RunState } from "../../../model/state/run-state.ts";

/** The run as the latest poll saw it. When `gone`, that was the last poll to see it at all. */
export interface ViewedRun {
  entry: RunEntry;
  gone: boolean;
}

export function isLive({ entry, gone }: ViewedRun): boolean {
  return entry.open && !gone;
}

/** Seconds so far, by the clock of the run's own machine. The count stops when the run does. */
export function runElapsed(run: ViewedRun, state: RunState, now: number): number {
  return isLive(run) ? liveElapsed(state, now - run.entry.clockOffset) : state.elapsed_s;
}

/** Whether the run is known to be going on, which a forecast, the active mark and any motion all claim. */
export function isUnderWay(run: ViewedRun): boolean {
  return isLive(run) && run.entry.health !== "offline" && run.entry.health !== "unknown";
}
