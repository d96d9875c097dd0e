import * as v from "valibot";
import { MAX_PLAN_ITEMS, MAX_STAGES, TODO_STATUSES, USAGE_KEYS } from "../activity/activity.ts";
import { isObject, tryParse } from "../../base/json/narrow.ts";
import { ACTIVITY_KINDS, OUTCOME_KINDS, type RunState, STATE_SCHEMA, STATUSES, TEXT_FORMAT } from "./run-state.ts";

export type ParsedState = { state: RunState; problem?: undefined } | { state: null; problem: string };

const text = v.nullish(v.string(), null);
const words = v.nullish(v.string(), "");
const number = v.pipe(v.number(), v.finite());
const count = v.nullish(number, 0);
const unknownCount = v.nullish(number, null);
const waiting = { kind: v.nullish(v.string(), "wait"), text: words, since: text };
const stage = { i: number, n: number, name: words };

function orNull<Entries extends v.ObjectEntries>(
  entries: Entries,
): v.NullishSchema<v.ObjectSchema<Entries, undefined>, null> {
  return v.nullish(v.object(entries), null);
}

function listOf<Item extends v.GenericSchema>(
  item: Item,
  most: number,
): v.GenericSchema<unknown, v.InferOutput<Item>[]> {
  return v.nullish(v.pipe(v.array(item), v.maxLength(most)), []);
}

// Missing fields get their empty value, since older and foreign writers leave some out. A wrong type is refused.
const stateFile = v.object({
  schema: v.literal(STATE_SCHEMA),
  id: text,
  status: v.picklist(STATUSES),
  name: text,
  agent: text,
  format: text,
  model_requested: text,
  task: text,
  parent: text,
  project: v.nullish(v.object({ name: text, dir: text, branch: text }), {}),
  theme: orNull({ name: words, loudness: words }),
  continues: text,
  worktree: orNull({ path: words, branch: words, changes: text }),
  record: orNull({ dir: words, events: words, display: words, state: words, log: words }),
  model: text,
  session: text,
  started_at: text,
  updated_at: text,
  ended_at: text,
  elapsed_s: count,
  activity: v.nullish(v.object({ kind: v.fallback(v.picklist(ACTIVITY_KINDS), "text"), text, since: text }), {
    kind: "idle",
  }),
  step: text,
  usage: orNull(Object.fromEntries(USAGE_KEYS.map((key) => [key, v.fallback(v.optional(number), undefined)]))),
  waiting: orNull(waiting),
  requests: listOf(v.object({ id: v.string(), ...waiting }), 1000),
  open_tools: listOf(v.string(), 1000),
  todos: listOf(v.object({ n: count, text: words, status: v.picklist(TODO_STATUSES) }), MAX_PLAN_ITEMS),
  todo_counts: v.nullish(v.object({ total: count, done: count, active: count, pending: count, dropped: count }), {}),
  metrics: v.nullish(
    v.record(
      v.string(),
      v.object({ value: number, unit: text, n: count, history: listOf(v.tuple([number, number]), 1000) }),
    ),
    {},
  ),
  stages: listOf(v.object({ ...stage, started_s: count, ended_s: unknownCount }), MAX_STAGES),
  stage: orNull(stage),
  progress: orNull({ done: number, total: number, source: v.picklist(["stages", "plan"]) }),
  eta_s: unknownCount,
  counts: v.nullish(
    v.object({
      tools: count,
      tool_errors: count,
      errors: count,
      warnings: count,
      notes: count,
      waits: count,
      text_lines: count,
      todo_updates: count,
      metrics: count,
      turns: unknownCount,
      tokens: unknownCount,
    }),
    {},
  ),
  last_text: text,
  last_error: text,
  last_warning: text,
  result: orNull({ subtype: words, detail: words, kind: v.picklist(["success", "error", "cancelled"]) }),
  outcome: orNull({
    summary: text,
    kind: v.nullish(v.fallback(v.picklist(OUTCOME_KINDS), "unknown"), null),
    detail: text,
    exit: unknownCount,
    capture: v.nullish(v.picklist(["complete", "failed"]), null),
  }),
});

/** Reads the text of a `state.json` from anywhere. `problem` completes the sentence "state.json …". */
export function parseState(json: string): ParsedState {
  const value = tryParse(json);
  if (value === undefined) return { state: null, problem: json.trim() === "" ? "is empty" : "is not valid JSON" };
  if (!isObject(value) || value.schema !== STATE_SCHEMA) {
    return { state: null, problem: `is not in the format ${STATE_SCHEMA}` };
  }
  const parsed = v.safeParse(stateFile, value, { abortEarly: true });
  if (!parsed.success) {
    const key = (v.getDotPath(parsed.issues[0]) ?? "?").replace(/[^\w.-]/g, "?").slice(0, 60);
    return { state: null, problem: `has a wrong value for "${key}"` };
  }
  const state: RunState = parsed.output;
  // Other writers leave the format out; only their plain-text workers have no agent.
  if (state.format === null && (state.agent === null || state.agent === TEXT_FORMAT)) state.format = "text";
  return { state };
}
