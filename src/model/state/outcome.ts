import {
  NO_OUTCOME,
  type OutcomeKind,
  type ResultKind,
  type RunState,
  type StopCause,
  TEXT_FORMAT,
} from "./run-state.ts";
import { factSentence, readFacts } from "../activity/facts.ts";

/** Sorts an agent's word for how its turn ended. */
export function resultKind(subtype: string): ResultKind {
  const word = subtype.toLowerCase().replace(/[^a-z]/g, "");
  if (["success", "endturn", "end", "stop"].includes(word)) return "success";
  return /cancel|abort|interrupt/.test(word) ? "cancelled" : "error";
}

/** All that is known of how a run ended. */
export interface Ending {
  exit: number;
  /** The agent's verdict that stood at the end. */
  verdict: ResultKind | null;
  stoppedBy: StopCause | null;
  /** An interactive agent was closed in the middle of a turn. */
  turnOpen: boolean;
  /** Why the run has failed whatever its agent said, as when its check did. */
  rejected?: string | null;
}

/** Decides a run's outcome. Every kind of run, headless or interactive, in a seat or not, ends here. */
export function settleOutcome({ exit, verdict, stoppedBy, turnOpen, rejected }: Ending): OutcomeKind {
  if (stoppedBy === "person") return "cancelled";
  if (stoppedBy === "limit" || rejected) return "failed";
  if (turnOpen) return exit === 0 ? "cancelled" : "failed";
  if (verdict !== null && (stoppedBy === "lingering" || verdict === "cancelled")) return verdict;
  return exit === 0 || stoppedBy === "lingering" ? verdict ?? "exited" : "failed";
}

/** Whether a run really succeeded. A plain-text worker has no verdict to give, so its exit status 0 is enough. */
export function succeeded(state: RunState): boolean {
  if (state.status !== "ended") return false;
  const { kind, unconfirmed } = state.outcome ?? NO_OUTCOME;
  return kind === "success" || (kind === "exited" && state.format === TEXT_FORMAT && unconfirmed === null);
}

/**
 * The error line that a run failed of, as far as its record tells. One that the agent went on from, such as a red test
 * an hour before it was killed, is not that. Plain text cannot show that it went on, so there the last error stands.
 */
export function failureLine({ activity, format, last_error, result }: RunState): string | null {
  const verdict = result?.kind === "error" ? factSentence("failure", result.detail).text : null;
  const wentOn = format !== null && format !== TEXT_FORMAT && activity.kind !== "error";
  return wentOn ? verdict : last_error ?? verdict;
}

/** The cause that `failureLine` gives, to put in a sentence. */
export function failureCause(state: RunState): string | null {
  const text = failureLine(state);
  return text && (readFacts({ kind: "error", text }).failure ?? text);
}
