import { isInteractive, NO_OUTCOME, type RunState } from "../state/run-state.ts";
import type { Health } from "./health.ts";
import { failureCause, succeeded } from "../state/outcome.ts";
import { truncateLine } from "../../base/text/sanitise.ts";

/** The health of a run that has ended, and the reason. */
export function judgeEnded(state: RunState): [Health, string] {
  const { kind, exit, capture, unconfirmed, cut_off, rejected, lost: loss } = state.outcome ?? NO_OUTCOME;
  const lost = capture === "failed" || loss ? "; part of the record was lost" : "";
  if (succeeded(state)) {
    if (isInteractive(state)) return ["done", `The agent was closed in good order${lost}`];
    const { verification } = state;
    if (verification?.status === "passed") {
      return ["done", `Its check passed: \`${truncateLine(verification.command, 100)}\`${lost}`];
    }
    const denied = state.counts.denials;
    const refusals = denied === 0 ? "" : `, though ${denied} of its requests ${denied === 1 ? "was" : "were"} denied`;
    const said = kind === "success" ? "The agent reported success" : "The worker exited with 0";
    return ["done", `${said}${refusals}${cut_off ? `; ${cut_off} was cut off` : ""}${lost}`];
  }
  const cause = failureCause(state);
  const because = cause ? `: ${cause}` : "";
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
