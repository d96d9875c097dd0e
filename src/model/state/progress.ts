// How far a run has come: its plan, stages and metrics. Each function gives new values and changes none.

import type { Metric, RunState, Stage, Todo } from "./run-state.ts";
import type { ActivityOf } from "../activity/activity.ts";
import { truncate } from "../../base/text/sanitise.ts";

export const MAX_METRICS = 32;
const METRIC_HISTORY = 60;

export function withTodo(todos: readonly Todo[], { index, total, status, text }: ActivityOf<"todo">): Todo[] {
  const next = todos.slice(0, total);
  while (next.length < total) next.push({ n: next.length + 1, text: "", status: "pending" });
  next[index - 1] = { n: index, text: truncate(text, 240), status };
  return next;
}

/** The metrics with one more sample; null when it is dropped because the run has too many names. */
export function withSample(
  metrics: RunState["metrics"],
  { name, value: written, unit }: ActivityOf<"metric">,
  elapsed: number,
): RunState["metrics"] | null {
  const known = Object.hasOwn(metrics, name) ? metrics[name] : undefined;
  if (!known && Object.keys(metrics).length >= MAX_METRICS) return null;
  // Adding zero turns -0, which JSON cannot hold, into 0.
  const value = Number(written) + 0;
  const history: Metric["history"] = [...known?.history.slice(1 - METRIC_HISTORY) ?? [], [elapsed, value]];
  return { ...metrics, [name]: { value, unit: unit ?? known?.unit ?? null, n: (known?.n ?? 0) + 1, history } };
}

/** The stages once the current one has been left for another, or with no `next` for good. */
export function withStage({ stages, stage, elapsed_s }: RunState, next: RunState["stage"]): Stage[] {
  const known = stages.map((each) => {
    if (each.i === next?.i) return { ...each, ...next };
    return each.i === stage?.i ? { ...each, ended_s: each.ended_s ?? elapsed_s } : each;
  });
  return !next || stages.some(({ i }) => i === next.i)
    ? known
    : [...known, { ...next, started_s: elapsed_s, ended_s: null }];
}

export function countTodos(todos: readonly Pick<Todo, "status">[]): RunState["todo_counts"] {
  const counts = { total: todos.length, done: 0, active: 0, pending: 0, dropped: 0 };
  for (const { status } of todos) counts[status]++;
  return counts;
}

/** The steps that are done, from the stages or else the plan. The last stage is done only if the run succeeded. */
export function measureProgress(state: RunState, plan: RunState["todo_counts"]): RunState["progress"] {
  const { stage, status, outcome } = state;
  const lastIsDone = status === "ended" && outcome?.kind === "success";
  if (stage) return { done: stage.i - (lastIsDone ? 0 : 1), total: stage.n, source: "stages" };
  return plan.total > 0 ? { done: plan.done + plan.dropped, total: plan.total, source: "plan" } : null;
}

/** Seconds left at the pace so far. One finished step is too little to forecast from. */
export function forecastSeconds(progress: RunState["progress"], elapsed: number): number | null {
  if (!progress || progress.done < 2 || progress.done >= progress.total) return null;
  return Math.floor(elapsed * (progress.total - progress.done) / progress.done);
}
