// The keys that steer a run, and their hints.
import type { RunEntry } from "../../../monitor/entry.ts";
import type { Hint } from "../screen-rows.ts";
import { isAvailable } from "../../../actions/available-actions.ts";

export const ANSWER_KEY = "A";
export const STOP_KEY = "X";

export function answerHints(entry: RunEntry | null): Hint[] {
  return entry && isAvailable(entry, "answer") ? [[ANSWER_KEY, "answer"]] : [];
}

export function stopHints(entry: RunEntry | null): Hint[] {
  return entry && isAvailable(entry, "stop") ? [[STOP_KEY, entry.open ? "stop" : "clean up"]] : [];
}

/** Why a key did nothing. */
export function whyUnavailable(entry: RunEntry, wish: "answer" | "stop"): string {
  if (entry.kind !== "run" || !entry.snapshot) return `This is not a recorded run, so there is nothing to ${wish}.`;
  if (entry.health === "offline") return "Its machine does not answer, so the run is out of reach.";
  if (wish === "answer" && entry.health === "blocked") {
    return "Answer this run in its own terminal. Only --permission ask passes requests on.";
  }
  return `The run is ${entry.health}, and there is nothing to ${wish}.`;
}
