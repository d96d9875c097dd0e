import type { RunState } from "../state/run-state.ts";
import type { Health } from "./health.ts";

/** A queue that holds its tasks back is one event, however many they are. */
export const QUEUE_HELD = "queue-held";

/** Names one stretch of a run's health, so that its recorder and a watcher on another machine agree on which it is. */
export function eventName(state: RunState, health: Health): string {
  const asked = health === "blocked" ? state.requests[0]?.id ?? state.waiting?.since : null;
  const which = state.status === "ended"
    ? "end"
    : asked ?? (health === "stalled" ? state.updated_at : state.counts.errors);
  return `${health}-${which}-${state.started_at}-${state.id}`;
}
