// An agent's usage limit: how it is stated in a record, and how it is put to a person.

import type { Activity } from "../activity/activity.ts";
import { parseTime, type RunState, timestamp } from "./run-state.ts";

/** The reason on the `[wait]` line of a run that waits out a limit. */
export const LIMIT_WAIT = "limit";
const LAST_TIME_MS = Date.UTC(9999, 0);

export interface UsageLimit {
  /** Null where the agent does not say. */
  resetsMs: number | null;
}

/** The line that sets `state.limit`. It follows the failure that the limit caused. */
export function limitFact({ resetsMs }: UsageLimit): Activity {
  const isTime = resetsMs !== null && resetsMs > 0 && resetsMs < LAST_TIME_MS;
  return { kind: "fact", facts: { limit: isTime ? timestamp(Math.ceil(resetsMs / 1000) * 1000) : "unknown" } };
}

/** The lines that make a run `limited`. `delayMs` is how long it is until the next try, if that is known. */
export function limitWait(text: string, delayMs: number | null): Activity[] {
  const wait: Activity = { kind: "wait", reason: LIMIT_WAIT, text };
  return delayMs === null ? [wait] : [wait, { kind: "fact", facts: { delay_ms: String(Math.ceil(delayMs)) } }];
}

/** `Usage limit until 16:58`. It is short and leads a reason, so that a narrow column keeps the time. */
export function describeLimit({ resets_at }: NonNullable<RunState["limit"]>, now: number): string {
  const resets = parseTime(resets_at);
  return resets === null ? "Usage limit, with no reset time given" : `Usage limit until ${localTime(resets, now)}`;
}

/** `16:58` in this process's zone, or `Dec 27 16:58` on another day than `now`. */
export function localTime(ms: number, now: number): string {
  const date = new Date(ms);
  const day = date.toDateString();
  return `${day === new Date(now).toDateString() ? "" : day.slice(4, 11)}${date.toTimeString().slice(0, 5)}`;
}
