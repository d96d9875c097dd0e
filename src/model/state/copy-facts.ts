import { truncate } from "../../base/text/sanitise.ts";
import type { Facts } from "../activity/activity.ts";
import { pathsIn } from "./edited-files.ts";
import { NO_OUTCOME, type Outcome, parseTime, type RunState, STOP_CAUSES } from "./run-state.ts";

/** Puts into the state the facts that need nothing else that the tracker remembers. */
export function copyFacts(state: RunState, facts: Facts): void {
  if (facts.unconfirmed !== undefined) {
    state.result = state.limit = null;
    setOutcome(state, { kind: null, detail: null, unconfirmed: truncate(facts.unconfirmed, 240) });
  }
  if (facts.limit !== undefined) state.limit = { resets_at: parseTime(facts.limit) === null ? null : facts.limit };
  if (facts.cut_off !== undefined) setOutcome(state, { cut_off: truncate(facts.cut_off, 240) });
  if (facts.usage_lacks !== undefined) state.usage_lacks = truncate(facts.usage_lacks, 120);
  if (facts.source !== undefined) state.source = truncate(facts.source, 40);
  if (facts.terminal_only !== undefined) {
    state.requests = state.requests.map((each) =>
      each.id === facts.terminal_only ? { ...each, terminal_only: true } : each
    );
  }
  if (facts.rejected !== undefined) setOutcome(state, { rejected: truncate(facts.rejected, 400) });
  if (facts.verification !== undefined) {
    const { verification, command = "", exit, tree = null } = facts;
    state.verification = {
      status: verification === "passed" ? "passed" : "failed",
      command,
      exit: Number(exit) || 0,
      tree,
    };
  }
  for (const figure of ["turns", "tokens"] as const) {
    if (Number(facts[figure]) >= 0) state.counts[figure] = Number(facts[figure]);
  }
  if (facts.delay_ms && state.waiting) state.waiting = { ...state.waiting, delay_ms: Number(facts.delay_ms) };
  if (facts.plan_removed !== undefined) state.todos = [];
  if (facts.changes !== undefined) state.worktree &&= { ...state.worktree, changes: truncate(facts.changes, 240) };
  if (facts.files !== undefined) {
    const files = pathsIn(facts.files);
    state.worktree &&= { ...state.worktree, files, files_left_out: Number(facts.files_left_out) || 0 };
  }
  if (facts.summary !== undefined) setOutcome(state, { summary: truncate(facts.summary, 240) });
  if (facts.lost !== undefined) setOutcome(state, { lost: truncate(facts.lost, 240) });
  if (facts.stopped_by) {
    setOutcome(state, { stopped_by: STOP_CAUSES.find((each) => each === facts.stopped_by) ?? null });
  }
}

export function setOutcome(state: RunState, part: Partial<Outcome>): void {
  state.outcome = { ...NO_OUTCOME, ...state.outcome, ...part };
}
