import type { ActivityOf } from "../activity/activity.ts";
import { truncate } from "../../base/text/sanitise.ts";
import type { Metric, RunState, Stage, Todo } from "./run-state.ts";

export const MAX_METRICS = 32;
const METRIC_HISTORY = 60;

type ProgressFields = Pick<RunState, "todos" | "todo_counts" | "metrics" | "stages" | "stage" | "progress">;

/** How far a run has come: its plan, stages and metrics. */
export class Progress {
  #todos: Todo[] = [];
  readonly #metrics = new Map<string, Metric>();
  readonly #stages: Stage[] = [];
  #stage: Stage | null = null;
  #lastStageDone = false;

  restore({ todos, metrics, stages, stage }: ProgressFields): void {
    this.#todos = [...todos];
    for (const [name, metric] of Object.entries(metrics)) this.#metrics.set(name, structuredClone(metric));
    this.#stages.push(...stages.map((each) => ({ ...each })));
    this.#stage = this.#stages.find(({ i }) => i === stage?.i) ?? null;
  }

  setTodo({ index, total, status, text }: ActivityOf<"todo">): void {
    while (this.#todos.length < total) this.#todos.push({ n: this.#todos.length + 1, text: "", status: "pending" });
    this.#todos.length = total;
    this.#todos[index - 1] = { n: index, text: truncate(text, 240), status };
  }

  removePlan(): void {
    this.#todos = [];
  }

  /** Returns false when the sample is dropped because the run has too many names. */
  addSample({ name, value, unit }: ActivityOf<"metric">, elapsed: number): boolean {
    if (!this.#metrics.has(name) && this.#metrics.size >= MAX_METRICS) return false;
    const metric = this.#metrics.get(name) ?? { value: 0, unit: null, n: 0, history: [] };
    // Adding zero turns -0, which JSON cannot hold, into 0.
    metric.value = Number(value) + 0;
    metric.unit = unit ?? metric.unit;
    metric.n++;
    if (metric.history.push([elapsed, metric.value]) > METRIC_HISTORY) metric.history.shift();
    this.#metrics.set(name, metric);
    return true;
  }

  enterStage({ index, total, name }: ActivityOf<"stage">, elapsed: number): void {
    let stage = this.#stages.find(({ i }) => i === index);
    if (this.#stage && this.#stage !== stage) this.#stage.ended_s ??= elapsed;
    if (!stage) this.#stages.push(stage = { i: index, n: total, name: "", started_s: elapsed, ended_s: null });
    stage.n = total;
    stage.name = truncate(name, 80);
    this.#stage = stage;
  }

  end(elapsed: number, success: boolean): void {
    if (this.#stage) this.#stage.ended_s ??= elapsed;
    this.#lastStageDone = success;
  }

  get todos(): Todo[] {
    return this.#todos;
  }

  snapshot(): ProgressFields {
    const counts = countTodos(this.#todos);
    const stage = this.#stage && { i: this.#stage.i, n: this.#stage.n, name: this.#stage.name };
    let progress: RunState["progress"] = null;
    if (stage) progress = { done: stage.i - (this.#lastStageDone ? 0 : 1), total: stage.n, source: "stages" };
    else if (counts.total > 0) progress = { done: counts.done + counts.dropped, total: counts.total, source: "plan" };
    return {
      todos: [...this.#todos],
      todo_counts: counts,
      metrics: Object.fromEntries(
        [...this.#metrics].map(([name, metric]) => [name, { ...metric, history: [...metric.history] }]),
      ),
      stages: this.#stages.map((each) => ({ ...each })),
      stage,
      progress,
    };
  }
}

export function countTodos(todos: readonly Pick<Todo, "status">[]): RunState["todo_counts"] {
  const counts = { total: todos.length, done: 0, active: 0, pending: 0, dropped: 0 };
  for (const { status } of todos) counts[status]++;
  return counts;
}

/** Seconds left at the pace so far. One finished step is too little to forecast from. */
export function forecastSeconds(progress: RunState["progress"], elapsed: number): number | null {
  if (!progress || progress.done < 2 || progress.done >= progress.total) return null;
  return Math.floor(elapsed * (progress.total - progress.done) / progress.done);
}
