// How far a success can be trusted: what speaks against it, and whether a check speaks for it.

import { type Doubt, DOUBTS, isInteractive, type RunState } from "./run-state.ts";
import { succeeded } from "./outcome.ts";
import { NO_CHANGES } from "../activity/facts.ts";

export const ASSURANCES = ["checked", "stale", "claimed", "doubted"] as const;
export type Assurance = typeof ASSURANCES[number];

/**
 * Says what stands behind a run's success; null for a run that is open or did not succeed. `treeNow` is the git tree of
 * its folder now. Without one, `checked` means only that the check passed when it ran.
 */
export function judgeAssurance(state: RunState | null, treeNow: string | null = null): Assurance | null {
  if (!state || !succeeded(state)) return null;
  if (state.verification?.status === "passed") return isStale(state, treeNow) ? "stale" : "checked";
  return state.doubts.length > 0 ? "doubted" : "claimed";
}

/** Whether the files differ from those that passed the check; null when that is not known. */
export function isStale(state: RunState | null, treeNow: string | null): boolean | null {
  const passed = state?.verification?.status === "passed" ? state.verification.tree : null;
  return passed === null || treeNow === null ? null : passed !== treeNow;
}

/** What speaks against the success that an ended run's agent reported, even if the run was then failed for it. */
export function findDoubts(state: RunState): Doubt[] {
  const { outcome, counts, worktree, verification, result } = state;
  if (state.status !== "ended" || !outcome) return [];
  if (!succeeded(state) && !(outcome.rejected && (result?.kind === "success" || outcome.exit === 0))) return [];
  // A person saw what an interactive agent did, and closing it claims nothing.
  const alone = !isInteractive(state);
  const holds: Record<Doubt, boolean> = {
    "denied": alone && counts.denials > 0,
    "last-command-failed": state.failed_command !== null && verification?.status !== "passed",
    "no-changes": alone && worktree?.changes === NO_CHANGES,
    "work-cut-off": alone && outcome.cut_off !== null,
    "incomplete-record": outcome.capture === "failed" || outcome.lost !== null,
  };
  return DOUBTS.filter((doubt) => holds[doubt]);
}

/** Doubts as clauses of a sentence. They quote the agent, so they are not clean. */
export function describeDoubts(state: RunState, doubts: readonly Doubt[] = state.doubts): string {
  const { denials } = state.counts;
  const clauses: Record<Doubt, string> = {
    "denied": `${denials} of its requests ${denials === 1 ? "was" : "were"} denied`,
    "last-command-failed": `its last command failed${state.failed_command ? `: \`${state.failed_command}\`` : ""}`,
    "no-changes": "it changed nothing",
    "work-cut-off": `${state.outcome?.cut_off ?? "work"} was cut off`,
    "incomplete-record": "part of the record was lost",
  };
  return doubts.map((doubt) => clauses[doubt]).join("; ");
}

/** Why `--fail-on` fails a run that has ended like this; null if it does not. */
export function rejectForDoubts(ended: RunState, failOn: readonly Doubt[]): string | null {
  const named = succeeded(ended) ? findDoubts(ended).filter((doubt) => failOn.includes(doubt)) : [];
  return named.length === 0 ? null : `Failed by --fail-on ${named.join(",")}: ${describeDoubts(ended, named)}`;
}
