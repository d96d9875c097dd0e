import { describeConversation, lacksConversation } from "../state/resume.ts";
import type { RunState } from "../state/run-state.ts";
import type { Health } from "./health.ts";

/** A seat without the conversation that it was to have is neither ready for its next prompt nor known to be done. */
const WITHOUT_CONVERSATION: Partial<Record<Health, Health>> = { idle: "failed", done: "unconfirmed" };

/** Corrects the health and the reason of a run whose resume has failed. Any other keeps both. */
export function judgeResume(state: RunState | null, health: Health, reason: string): [Health, string] {
  if (!state || !lacksConversation(state) || health === "cancelled") return [health, reason];
  return [WITHOUT_CONVERSATION[health] ?? health, `It ${describeConversation(state)}. ${reason}`];
}
