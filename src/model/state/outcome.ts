import { type OutcomeKind, type ResultKind, type RunState, TEXT_FORMAT } from "./run-state.ts";

/** Why the recorder stopped a worker that had not exited by itself. */
export type StopCause = "person" | "limit" | "lingering";

export function resultKind(subtype: string): ResultKind {
  const word = subtype.toLowerCase().replace(/[^a-z]/g, "");
  if (["success", "endturn", "end", "stop"].includes(word)) return "success";
  return /cancel|abort|interrupt/.test(word) ? "cancelled" : "error";
}

/** The one place where an exit status, the agent's verdict and our own signals become an outcome. */
export function settleOutcome(exit: number, result: ResultKind | null, stoppedBy: StopCause | null): OutcomeKind {
  if (stoppedBy === "person") return "cancelled";
  if (stoppedBy === "limit") return "failed";
  if (result !== null && (stoppedBy === "lingering" || result === "cancelled")) return result;
  return exit === 0 ? result ?? "exited" : "failed";
}

/** Whether a run really succeeded. A plain-text worker has no verdict to give, so its exit status 0 is enough. */
export function succeeded(state: RunState): boolean {
  if (state.status !== "ended") return false;
  return state.outcome?.kind === "success" || (state.outcome?.kind === "exited" && state.format === TEXT_FORMAT);
}

/**
 * What a failed run failed of, as far as its record tells. An agent's error that it went on from, such as a red test an
 * hour before it was killed, is not that. Plain text cannot show that it went on, so there the last error stands.
 */
export function failureCause({ activity, format, last_error, result }: RunState): string | null {
  const verdict = result?.kind === "error" ? `result ${result.detail}` : null;
  const wentOn = format !== null && format !== TEXT_FORMAT && activity.kind !== "error";
  return wentOn ? verdict : last_error ?? verdict;
}

/** How the recorder begins its closing warning about each write that failed. */
export const INCOMPLETE = "the record is incomplete: ";

/** The worst that the record is missing, if the recorder's last warning says. */
export function recordLoss({ status, last_warning }: RunState): string | null {
  return status === "ended" && last_warning?.startsWith(INCOMPLETE) ? last_warning.slice(INCOMPLETE.length) : null;
}

/** How many permission requests the agent's verdict says were refused. */
export function deniedCount(state: RunState): number {
  return Number(/^[^\s:]+ \((?:[^()]*, )?(\d{1,12}) denied\)/.exec(state.result?.detail ?? "")?.[1] ?? 0);
}
