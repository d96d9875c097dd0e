import { isInteractive, parseTime, type RunState } from "../state/run-state.ts";
import { describeLimit, LIMIT_WAIT, localTime } from "../state/usage-limit.ts";
import type { Health } from "./health.ts";

/** Judges a run that is known to be alive, if it waits out a usage limit; null if it does not. */
export function judgeLimited(state: RunState, now: number): [Health, string, since: number | null] | null {
  const { limit, waiting } = state;
  if (!limit || waiting?.kind !== LIMIT_WAIT) return null;
  const since = parseTime(waiting.since);
  if (since === null || waiting.delay_ms === undefined) return ["limited", `Usage limit: ${waiting.text}`, since];
  const nextTry = since + waiting.delay_ms;
  // A recorder says when it goes on. An agent that sleeps by itself does not.
  if (isInteractive(state) && now > nextTry) return null;
  const reason = (parseTime(limit.resets_at) ?? 0) > since
    ? `${describeLimit(limit, now)}; it goes on then`
    : `Usage limit; it tries again at ${localTime(nextTry, now)}`;
  return ["limited", reason, since];
}
