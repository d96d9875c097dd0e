// The shape of `state.json`, written once: its types and its empty value both follow from the schema.

import * as v from "valibot";
import { MAX_PLAN_ITEMS, MAX_STAGES, TODO_STATUSES, type Usage, USAGE_KEYS } from "../activity/activity.ts";
import { isQueued, queuedSchema } from "../queue.ts";

export const STATE_SCHEMA = "agent-stream/state/1";
/** The format of a worker that prints plain text, and so gives no verdict. */
export const TEXT_FORMAT = "text";
/** The format of a record whose agent talks to a person in a terminal, and has no recorder. */
export const INTERACTIVE_FORMAT = "interactive";

export const OUTCOME_KINDS = ["success", "error", "failed", "cancelled", "exited", "unknown"] as const;
/** Why a worker that had not exited by itself was stopped. */
export const STOP_CAUSES = ["person", "limit", "lingering"] as const;
/** What can speak against a success. */
export const DOUBTS = ["denied", "last-command-failed", "no-changes", "work-cut-off", "incomplete-record"] as const;
const ACTIVITY_KINDS = ["idle", "text", "tool", "done", "error", "think", "wait", "stage"] as const;

// Missing fields get their empty value, since older and foreign writers leave some out. A wrong type is refused.
const text = v.nullish(v.string(), null);
const words = v.nullish(v.string(), "");
const number = v.pipe(v.number(), v.finite());
const count = v.nullish(number, 0);
const unknownCount = v.nullish(number, null);
/** `delay_ms` is how long the agent said that it would sleep before a retry. */
const waiting = { kind: v.nullish(v.string(), "wait"), text: words, since: text, delay_ms: v.optional(number) };
const stage = { i: number, n: number, name: words };
export const usageSchema: v.GenericSchema<unknown, Usage> = v.object(
  v.entriesFromList(USAGE_KEYS, v.fallback(v.optional(number), undefined)),
);

function orNull<Entries extends v.ObjectEntries>(
  entries: Entries,
): v.NullishSchema<v.ObjectSchema<Entries, undefined>, null> {
  return v.nullish(v.object(entries), null);
}

function list<Item extends v.GenericSchema>(item: Item, most: number): v.GenericSchema<unknown, v.InferOutput<Item>[]> {
  return v.nullish(v.pipe(v.array(item), v.maxLength(most)), []);
}

/** One of some words; one that a later release has added reads as null. */
function wordOrNull<const Words extends readonly string[]>(all: Words): v.GenericSchema<unknown, Words[number] | null> {
  return v.fallback(v.nullish(v.picklist(all), null), null);
}

const identity = {
  id: text,
  /** The handle given with `--name`. */
  name: text,
  agent: text,
  format: text,
  model_requested: text,
  task: text,
  parent: text,
  project: v.nullish(v.object({ name: text, dir: text, branch: text }), {}),
  theme: orNull({ name: words, loudness: words }),
  /** The record of the run whose conversation this one takes up. */
  continues: text,
  /** The session that a seat was asked to take up, and whether its agent then reported that one. */
  resume: orNull({ session: words, status: v.fallback(v.picklist(["pending", "resumed", "failed"]), "pending") }),
  /** Why the fleet started a seat with a new conversation. */
  why_fresh: text,
  /** The version and build of agent-stream that started the run. Release 0.1.0 wrote none. */
  written_by: text,
  /** For a run that came through the queue. */
  queue: v.nullish(queuedSchema, null),
  /** `changes` and `files` are filled in at the end. `files_left_out` counts the paths that had no room. */
  worktree: orNull({
    path: words,
    branch: words,
    changes: text,
    files: v.optional(v.array(v.string())),
    files_left_out: v.optional(number),
  }),
  record: orNull({ dir: words, events: words, display: words, state: words, log: words }),
};

/** Filled piece by piece. `kind` is only final once the status is `ended`. */
const outcome = v.object({
  summary: text,
  kind: v.nullish(v.fallback(v.picklist(OUTCOME_KINDS), "unknown"), null),
  detail: text,
  exit: unknownCount,
  capture: v.nullish(v.picklist(["complete", "failed"]), null),
  stopped_by: wordOrNull(STOP_CAUSES),
  /** The worst that the record is missing. */
  lost: text,
  /** Why the run has failed, whatever its agent said. */
  rejected: text,
  /** Why the agent's ending is not known to be a success. */
  unconfirmed: text,
  /** What the agent had left running, and was cut off when it ended. */
  cut_off: text,
});

export const stateSchema = v.object({
  // The fields that decide a run's health come first, so that the start of the file is enough to skim.
  ...{ schema: v.literal(STATE_SCHEMA), id: text, status: v.picklist(["starting", "running", "waiting", "ended"]) },
  ...identity,
  model: text,
  /** What an ACP agent that names no model calls itself. */
  agent_name: text,
  session: text,
  started_at: text,
  updated_at: text,
  ended_at: text,
  elapsed_s: count,
  activity: v.nullish(v.object({ kind: v.fallback(v.picklist(ACTIVITY_KINDS), "text"), text, since: text }), {
    kind: "idle",
  }),
  /** How the last turn ended, for as long as nothing has happened since. */
  turn_end: wordOrNull(["idle", "failed"]),
  /** For an interactive agent: `events`, `session file`, `terminal`, `screen` or `none`. */
  source: text,
  step: text,
  usage: v.nullish(usageSchema, null),
  /** What `usage` is known to leave out. */
  usage_lacks: text,
  waiting: orNull(waiting),
  requests: list(v.object({ id: v.string(), ...waiting, terminal_only: v.optional(v.boolean()) }), 1000),
  /** How long it has waited for a person, less the wait that began at `since_ms`. Null in a record that did not count. */
  waited: orNull({ ms: count, since_ms: unknownCount }),
  /** What the agent's own tools have edited. Null in a record that did not keep track. */
  edited: orNull({ files: list(v.string(), 1000), more: v.nullish(v.boolean(), false) }),
  /** `NAME ARG` of the tools that have started and not ended, oldest first. */
  open_tools: list(v.string(), 1000),
  todos: list(v.object({ n: count, text: words, status: v.picklist(TODO_STATUSES) }), MAX_PLAN_ITEMS),
  todo_counts: v.nullish(v.object(v.entriesFromList(["total", "done", "active", "pending", "dropped"], count)), {}),
  /** A history holds `[elapsed seconds, value]`. */
  metrics: v.nullish(
    v.record(
      v.string(),
      v.object({ value: number, unit: text, n: count, history: list(v.tuple([number, number]), 1000) }),
    ),
    {},
  ),
  stages: list(v.object({ ...stage, started_s: count, ended_s: unknownCount }), MAX_STAGES),
  stage: orNull(stage),
  progress: orNull({ done: number, total: number, source: v.picklist(["stages", "plan"]) }),
  eta_s: unknownCount,
  counts: v.nullish(
    v.object({
      ...v.entriesFromList(["tools", "tool_errors", "errors", "warnings", "notes", "waits"], count),
      ...v.entriesFromList(["text_lines", "todo_updates", "metrics", "denials", "compactions"], count),
      ...v.entriesFromList(["turns", "tokens"], unknownCount),
    }),
    {},
  ),
  last_text: text,
  last_error: text,
  last_warning: text,
  /** The usage limit that stopped the agent, until it goes on. */
  limit: orNull({ resets_at: text }),
  /** How many times the agent has been started. */
  attempts: v.nullish(number, 1),
  /** The user's own check, as it last ended. `tree` is null outside git. */
  verification: orNull({ status: v.picklist(["passed", "failed"]), command: words, exit: count, tree: text }),
  /** What `merge` or `discard` made of the work, after the run. One that a later release has added reads as null. */
  disposition: v.fallback(
    orNull({
      status: v.picklist(["merged", "not-merged", "discarded"]),
      ...v.entriesFromList(["at", "into", "commit", "check", "ref", "reason"], text),
    }),
    null,
  ),
  /** A headless agent's last shell command, if it failed. */
  failed_command: text,
  /** What speaks against the agent's success, once the run has ended. One that a later release has added is left out. */
  doubts: v.nullish(
    v.pipe(v.array(v.string()), v.transform((all) => DOUBTS.filter((doubt) => all.includes(doubt)))),
    [],
  ),
  /** The agent's latest verdict. */
  result: orNull({ subtype: words, detail: words, kind: v.picklist(["success", "error", "cancelled"]) }),
  outcome: v.nullish(outcome, null),
});

/** The contents of `state.json`, field for field. Times are UTC, to the second. */
export type RunState = v.InferOutput<typeof stateSchema>;
/** The part of a run's state that is settled before its worker starts. */
export type RunIdentity = Pick<RunState, keyof typeof identity>;
export type Waiting = NonNullable<RunState["waiting"]>;
export type Disposition = NonNullable<RunState["disposition"]>;
export type Todo = RunState["todos"][number];
export type Metric = RunState["metrics"][string];
export type Stage = RunState["stages"][number];
export type Outcome = v.InferOutput<typeof outcome>;
export type OutcomeKind = typeof OUTCOME_KINDS[number];
export type Doubt = typeof DOUBTS[number];
export type StopCause = typeof STOP_CAUSES[number];
export type ResultKind = NonNullable<RunState["result"]>["kind"];

// The marks let the build leave the schema out of a command that reads no state.
export const EMPTY_STATE: RunState = /* @__PURE__ */ v.parse(stateSchema, { schema: STATE_SCHEMA, status: "starting" });
export const UNKNOWN_IDENTITY: RunIdentity = /* @__PURE__ */ v.parse(v.object(identity), {});
export const NO_OUTCOME: Outcome = /* @__PURE__ */ v.parse(outcome, {});

export function isInteractive(run: Pick<RunIdentity, "format"> | null): boolean {
  return run?.format === INTERACTIVE_FORMAT;
}

/** `YYYY-MM-DDTHH:MM:SSZ` for a time in milliseconds. */
export function timestamp(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19)}Z`;
}

/** Seconds a run has taken: fixed once it has ended, else counted from its start to `now`. */
export function liveElapsed(state: RunState, now: number): number {
  const started = Date.parse(state.started_at ?? "");
  if (state.status === "ended" || isQueued(state) || Number.isNaN(started)) return state.elapsed_s;
  return Math.max(state.elapsed_s, Math.floor((now - started) / 1000));
}

/** Milliseconds for a timestamp; null when there is none, or it is not one. */
export function parseTime(timestamp: string | null): number | null {
  const ms = Date.parse(timestamp ?? "");
  return Number.isNaN(ms) ? null : ms;
}
