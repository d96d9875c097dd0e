import { judgeHealth } from "../../model/health/judge.ts";
import { parseTime } from "../../model/state/run-state.ts";
import { NO_STAMP } from "../../store/index/fingerprint.ts";
import type { Row } from "../../store/index/table.ts";
import type { RecordSnapshot } from "../machine.ts";

/** `other` is every ending that is an alarm while it is fresh. */
export const ENDINGS = { done: 1, cancelled: 2, other: 3 } as const;

/** What an index holds of a run that has ended: enough to count it, and to tell whether it must be read. */
export interface PastRun extends Row {
  name: string | null;
  /** One of `ENDINGS`. */
  ending: number;
  /** On its machine's clock. */
  started: number;
  ended: number;
  tokens: number;
  dollars: number;
}

export const NO_PAST_RUN: PastRun = {
  ...{ id: "", stamp: NO_STAMP, name: null },
  ...{ ending: 0, started: 0, ended: 0, tokens: 0, dollars: 0 },
};

/** Null unless the state file alone says how the run ended, and when. */
export function pastRun(snapshot: RecordSnapshot): Omit<PastRun, keyof Row> | null {
  const { state } = snapshot.file;
  const ended = state?.status === "ended" ? parseTime(state.ended_at) : null;
  if (!state || ended === null) return null;
  const { health } = judgeHealth(snapshot, ended, false);
  return {
    name: state.name,
    ending: ENDINGS[health === "done" || health === "cancelled" ? health : "other"],
    started: parseTime(state.started_at) ?? 0,
    ended,
    tokens: state.counts.tokens ?? 0,
    dollars: state.usage?.cost_usd ?? 0,
  };
}
