import { parseTime, type RunState } from "../state/run-state.ts";
import { type Heartbeat, OLDEST_BEAT_MS, type RecorderStatus } from "./heartbeat.ts";
import type { Health } from "./health.ts";
import { waitsForPerson } from "../activity/encode.ts";
import { formatDuration } from "../../base/text/units.ts";

/** With only its processes to go by, an agent is working if they did this much in all, and some of it this lately. */
const BUSY = { cpuMs: 50, withinS: 5 };

/** Judges an open interactive agent where that differs from a recorded run; null where it does not. */
export function judgeInteractive(
  state: RunState,
  modified: number | null,
  { beat, modified: beaten, recorder }: { beat: Heartbeat; modified: number; recorder: RecorderStatus },
  now: number,
): [Health, string, number | null] | null {
  const { activity, waiting, turn_end, result } = state;
  const { hooks_lost, suspended, missed } = beat.stand_in!;
  const lastSign = Math.max(beaten, modified ?? 0);
  const unwatched = now - lastSign > OLDEST_BEAT_MS;
  if (recorder === "elsewhere" && unwatched) {
    return ["unknown", `It runs on another host (${beat.host}), so its process cannot be checked`, lastSign];
  }
  if (missed) return ["stalled", `Its latest event could not be recorded (${missed}), so its state is lost`, modified];
  if (state.session === null || hooks_lost) {
    return !unwatched && beat.cpu_ms >= BUSY.cpuMs && beat.inactive_s < BUSY.withinS
      ? ["working", "It sends no hooks, but its processes are busy", parseTime(state.started_at)]
      : ["unknown", "It sends no hooks, and its processes are not seen to be busy", beaten - beat.inactive_s * 1000];
  }
  const since = parseTime(activity.since);
  if (waiting && waitsForPerson(waiting.kind)) return null;
  if (turn_end === "failed") {
    return ["failed", `Its turn failed, and it waits in its terminal: ${result?.detail}`, since];
  }
  if (turn_end === "idle") {
    if (result?.kind === "cancelled") return ["idle", "Its turn was interrupted, and it waits for a prompt", since];
    return ["idle", result?.kind === "success" ? "The agent finished its turn" : "It is ready for a prompt", since];
  }
  if (recorder === "suspended" || suspended) return ["stalled", "It is suspended in the middle of a turn", since];
  if (!unwatched) return null;
  const age = formatDuration((now - lastSign) / 1000);
  return ["unknown", `Its turn is open, but nothing has watched it for ${age}`, lastSign];
}
