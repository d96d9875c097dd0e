// What `report --json` prints. Every text is clean for a terminal, and none can be trusted.

import type { RunSummary } from "./run-summary.ts";
import type { Disposition, RunState } from "./state/run-state.ts";

/** `other` is what calls for nothing: working, idle, queued, cancelled, continued, or done and settled. */
export type ReportSection = "needs_you" | "ready_to_merge" | "failed" | "other";

export interface ReportChanges {
  /** `worktree` is all that git saw. `edits` is only what the agent's own tools edited, and no shell command. */
  source: "worktree" | "edits";
  files: string[];
  /** Null when there are more than are listed, and nobody counted them. */
  count: number | null;
}

export interface ReportRun extends RunSummary {
  /** What commands know it by, as one shell word. Null for a row that has no record. */
  run: string | null;
  /** Its address on the web page. */
  page: string | null;
  title: string;
  project: string | null;
  agent: string | null;
  section: ReportSection;
  /** The reason, less what its health and section already say. */
  cause: string;
  open: boolean;
  since: string | null;
  disposition: Disposition["status"] | null;
  changes: ReportChanges | null;
  cost_usd: number | null;
  /** Null when its record cannot tell. */
  waited_s: number | null;
  /** The most useful first. */
  next: string[];
}

/** What only the report of a single run has. */
export interface RunDetails {
  task: string | null;
  model: string | null;
  branch: string | null;
  elapsed_s: number | null;
  tokens: number | null;
  /** `output` is the end of what a failed check printed. */
  check: { status: "passed" | "failed"; command: string; exit: number; output: string } | null;
  /** Lines by file, where git could be asked. */
  diff: { path: string; added: number; removed: number }[] | null;
  plan: Pick<RunState["todos"][number], "text" | "status">[];
  /** In full, what it waits for a person to decide. */
  requests: string[];
  answer: string | null;
  /** For a run that did not succeed: the agent's last words, and the end of its stderr. */
  last_said: string | null;
  stderr: string | null;
}

export interface Report {
  generated_at: string;
  /** As it was given; null when runs were named. */
  since: string | null;
  /** Empty outside a board. */
  machines: string[];
  /** The machines that did not answer. Nothing here counts their runs in full. */
  silent: string[];
  /** What a command needs in order to find the board, such as ` --board FILE`. */
  board_flag: string;
  runs: ReportRun[];
  /** Records of 0.1.0 that may have edits, and were too many or too large to read for them. */
  edits_unknown: number;
  /** Runs from before the period whose work still waits to be merged. */
  older_unmerged: { runs: number; next: string } | null;
  cost: {
    /** Null when no run reported any. */
    usd: number | null;
    runs: number;
    runs_unknown: number;
    /** Runs that began before the period, and count whole. */
    runs_from_earlier: number;
    usage_lacks: string[];
    next: string | null;
  };
  waited: { seconds: number; runs: number; runs_waiting: number; runs_unknown: number; next: string | null };
  details: RunDetails | null;
}
