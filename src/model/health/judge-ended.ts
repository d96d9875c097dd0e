import { describeDoubts, judgeAssurance } from "../state/assurance.ts";
import { isInteractive, NO_OUTCOME, type RunState } from "../state/run-state.ts";
import type { Health } from "./health.ts";
import { failureCause, succeeded } from "../state/outcome.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { describeLimit } from "../state/usage-limit.ts";

/** The health of a run that has ended, and the reason. */
export function judgeEnded(state: RunState, now: number): [Health, string] {
  const { kind, exit, capture, unconfirmed, rejected, lost: loss } = state.outcome ?? NO_OUTCOME;
  const lost = capture === "failed" || loss ? "; part of the record was lost" : "";
  if (succeeded(state)) {
    if (isInteractive(state)) return ["done", `The agent was closed in good order${lost}`];
    return ["done", describeSuccess(state, null)];
  }
  const cause = failureCause(state);
  const because = cause ? `: ${cause}` : "";
  if (state.limit && !rejected && (kind === "failed" || kind === "error")) {
    return ["failed", `${describeLimit(state.limit, now)}${because}${lost}`];
  }
  switch (kind) {
    case "failed":
      if (rejected) return ["failed", `${rejected}${lost}`];
      if (state.result?.kind === "success" && exit !== 0) {
        return ["failed", `The agent reported success, but then ended with exit status ${exit}${because}${lost}`];
      }
      return ["failed", `It failed with exit status ${exit ?? "unknown"}${because}${lost}`];
    case "error":
      return ["failed", `The agent reported an error${state.result ? `: ${state.result.detail}` : ""}${lost}`];
    case "cancelled":
      return ["cancelled", `It was cancelled${lost}`];
    case "exited":
      if (unconfirmed) return ["unconfirmed", `The agent's success is not confirmed: ${unconfirmed}${lost}`];
      return ["unconfirmed", `The agent exited with 0 but never said that it had finished${lost}`];
    default:
      return ["unknown", "The run ended, but its record does not say how"];
  }
}

/** The reason of a headless run that is done. A doubt takes the place of the agent's claim. */
export function describeSuccess(state: RunState, treeNow: string | null): string {
  const doubts = describeDoubts(state);
  const command = `\`${truncateLine(state.verification?.command ?? "", 100)}\``;
  const though = doubts && `, though ${doubts}`;
  switch (judgeAssurance(state, treeNow)) {
    case "checked":
      return `Its check passed: ${command}${though}`;
    case "stale":
      return `Its check is stale: the files have changed since ${command} passed${doubts && `; ${doubts}`}`;
    case "doubted":
      return `Its success is doubted: ${doubts}`;
    default:
      return state.outcome?.kind === "success" ? "The agent reported success" : "The worker exited with 0";
  }
}
