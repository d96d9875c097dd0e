import { parseTime, type RunState } from "../state/run-state.ts";
import { type Heartbeat, OLDEST_BEAT_MS, type RecorderStatus } from "./heartbeat.ts";
import type { Health } from "./health.ts";
import { waitsForPerson } from "../activity/encode.ts";
import { formatDuration } from "../../base/text/units.ts";
import { describeLimit } from "../state/usage-limit.ts";

/** Judges an open interactive agent where that differs from a recorded run; null where it does not. */
export function judgeInteractive(
  state: RunState,
  modified: number | null,
  { beat, modified: beaten, recorder }: { beat: Heartbeat; modified: number; recorder: RecorderStatus },
  now: number,
): [Health, string, number | null] | null {
  const { activity, waiting, turn_end, result } = state;
  const { hooks_lost, suspended, missed, polled } = beat.stand_in!;
  const lastSign = Math.max(beaten, modified ?? 0);
  const unwatched = now - lastSign > OLDEST_BEAT_MS;
  if (recorder === "elsewhere" && unwatched) {
    return ["unknown", `It runs on another host (${beat.host}), so its process cannot be checked`, lastSign];
  }
  if (missed) return ["stalled", `Its latest event could not be recorded (${missed}), so its state is lost`, modified];
  if (hooks_lost) return ["unknown", "The agent that reported has gone, and its window runs something else", lastSign];
  if (waiting && waitsForPerson(waiting.kind)) return null;
  const since = parseTime(activity.since);
  // A screen can raise an alarm, but is no evidence of calm.
  if (state.source === null ? state.session === null : state.source === "none" || state.source === "screen") {
    return ["unknown", "It does not report its state", since];
  }
  const age = formatDuration((now - lastSign) / 1000);
  if (recorder === "unwatched") return ["unknown", "Nothing watches it: its sidecar has stopped", lastSign];
  if (polled && unwatched) return ["unknown", `Nothing has watched it for ${age}`, lastSign];
  if (turn_end === "failed") {
    const what = state.limit ? `${describeLimit(state.limit, now)}. Its` : "Its";
    return ["failed", `${what} turn failed, and it waits in its terminal: ${result?.detail}`, since];
  }
  if (turn_end === "idle") {
    if (result?.kind === "cancelled") return ["idle", "Its turn was interrupted, and it waits for a prompt", since];
    return ["idle", result?.kind === "success" ? "The agent finished its turn" : "It is ready for a prompt", since];
  }
  if (recorder === "suspended" || suspended) return ["stalled", "It is suspended in the middle of a turn", since];
  if (!unwatched) return null;
  return ["unknown", `Its turn is open, but nothing has watched it for ${age}`, lastSign];
}
