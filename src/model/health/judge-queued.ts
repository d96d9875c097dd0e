import { holdOn } from "../queue.ts";
import { parseTime, type RunState } from "../state/run-state.ts";
import type { Health } from "./health.ts";
import { type Heartbeat, isDead, type RecorderStatus } from "./heartbeat.ts";

const REMEDY = "`agent-stream queue resume` carries on";

/** The health of a task that waits in the queue, from the heartbeat of the process that serves it. */
export function judgeQueued(
  state: RunState,
  server: { beat: Heartbeat; modified: number; recorder: RecorderStatus } | null,
  beatHasStopped: boolean,
): [Health, string, since: number | null] {
  const added = parseTime(state.queue!.added_at);
  if (!server) return ["unknown", "It was queued, but the queue's heartbeat is missing or cannot be read", added];
  const { recorder, modified, beat } = server;
  const hold = holdOn(state.queue!, state.agent, beat.holds ?? {});
  // A server that cannot read the queue cannot lift a hold either.
  if (beat.obstacle && !isDead(recorder)) return ["stalled", `The queue cannot go on: ${beat.obstacle}`, modified];
  // These stand until a person acts, so no process has to stay and watch them.
  if (hold?.lifted_by === "decision") return ["blocked", hold.reason, hold.since_ms];
  if (hold?.lifted_by === "person") return ["queued", hold.reason, added];
  if (recorder === "unreadable" || (recorder === "elsewhere" && beatHasStopped)) {
    return ["unknown", "It was queued, but whether anything serves the queue cannot be told from here", modified];
  }
  if (isDead(recorder)) {
    const cause = recorder === "rebooted" ? " since the machine restarted" : "";
    return ["stalled", `Nothing is serving the queue${cause}. ${REMEDY}`, modified];
  }
  if (beatHasStopped) return ["stalled", `The queue's server (process ${beat.pid}) is suspended or stuck`, modified];
  return ["queued", hold?.reason ?? "It waits for its turn", added];
}
