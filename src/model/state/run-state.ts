import type { TodoStatus, Usage } from "../activity/activity.ts";

export const STATE_SCHEMA = "agent-stream/state/1";

/** The format of a worker that prints plain text, and so gives no verdict. */
export const TEXT_FORMAT = "text";

export const OUTCOME_KINDS = ["success", "error", "failed", "cancelled", "exited", "unknown"] as const;
export type OutcomeKind = typeof OUTCOME_KINDS[number];
export type ResultKind = "success" | "error" | "cancelled";

export const STATUSES = ["starting", "running", "waiting", "ended"] as const;
export const ACTIVITY_KINDS = ["idle", "text", "tool", "done", "error", "think", "wait", "stage"] as const;

/** The part of a run's state that is settled before its worker starts. */
export interface RunIdentity {
  id: string | null;
  /** The handle given with `--name`. */
  name: string | null;
  agent: string | null;
  format: string | null;
  model_requested: string | null;
  task: string | null;
  parent: string | null;
  project: { name: string | null; dir: string | null; branch: string | null };
  theme: { name: string; loudness: string } | null;
  /** The record of the run whose conversation this one takes up. */
  continues: string | null;
  /** `changes` is filled in at the end. */
  worktree: { path: string; branch: string; changes: string | null } | null;
  record: { dir: string; events: string; display: string; state: string; log: string } | null;
}

/** The contents of `state.json`, field for field. Times are UTC, to the second. */
export interface RunState extends RunIdentity {
  schema: typeof STATE_SCHEMA;
  status: typeof STATUSES[number];
  model: string | null;
  session: string | null;
  started_at: string | null;
  updated_at: string | null;
  ended_at: string | null;
  elapsed_s: number;
  activity: { kind: typeof ACTIVITY_KINDS[number]; text: string | null; since: string | null };
  step: string | null;
  usage: Usage | null;
  waiting: Waiting | null;
  requests: (Waiting & { id: string })[];
  /** `NAME ARG` of the tools that have started and not ended, oldest first. */
  open_tools: string[];
  todos: Todo[];
  todo_counts: Record<"total" | TodoStatus, number>;
  counts: Counts;
  metrics: Record<string, Metric>;
  stages: Stage[];
  stage: Pick<Stage, "i" | "n" | "name"> | null;
  progress: { done: number; total: number; source: "stages" | "plan" } | null;
  eta_s: number | null;
  last_text: string | null;
  last_error: string | null;
  last_warning: string | null;
  result: { subtype: string; detail: string; kind: ResultKind } | null;
  outcome: Outcome | null;
}

export interface Waiting {
  kind: string;
  text: string;
  since: string | null;
}

export interface Todo {
  n: number;
  text: string;
  status: TodoStatus;
}

export interface Counts {
  tools: number;
  tool_errors: number;
  errors: number;
  warnings: number;
  notes: number;
  waits: number;
  text_lines: number;
  todo_updates: number;
  metrics: number;
  turns: number | null;
  tokens: number | null;
}

export interface Metric {
  value: number;
  unit: string | null;
  n: number;
  history: [elapsedSeconds: number, value: number][];
}

export interface Stage {
  i: number;
  n: number;
  name: string;
  started_s: number;
  ended_s: number | null;
}

/** Filled piece by piece. `kind` is only final once the status is `ended`. */
export interface Outcome {
  summary: string | null;
  kind: OutcomeKind | null;
  detail: string | null;
  exit: number | null;
  capture: "complete" | "failed" | null;
}

export const UNKNOWN_IDENTITY: RunIdentity = {
  id: null,
  name: null,
  agent: null,
  format: null,
  model_requested: null,
  task: null,
  parent: null,
  project: { name: null, dir: null, branch: null },
  theme: null,
  continues: null,
  worktree: null,
  record: null,
};

export const NO_OUTCOME: Outcome = { summary: null, kind: null, detail: null, exit: null, capture: null };

/** `YYYY-MM-DDTHH:MM:SSZ` for a time in milliseconds. */
export function timestamp(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19)}Z`;
}

/** Seconds a run has taken: fixed once it has ended, else counted from its start to `now`. */
export function liveElapsed(state: RunState, now: number): number {
  const started = Date.parse(state.started_at ?? "");
  if (state.status === "ended" || Number.isNaN(started)) return state.elapsed_s;
  return Math.max(state.elapsed_s, Math.floor((now - started) / 1000));
}
