// Follows Claude's plan through `TodoWrite` and through the `Task…` tools, whose ids exist only in their results.

import { type PlanItem, planItems, planStatus } from "../narrator/plan.ts";
import { asId, asObject, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { Narrator } from "../narrator/narrator.ts";
import { toolDetail } from "../narrator/short-text.ts";
import { truncateLine } from "../../base/text/sanitise.ts";

const PLAN_TOOLS: ReadonlySet<unknown> = new Set(["TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet"]);
const MAX_TASKS = 2000;

/** Plain data, so that it can be kept between hooks. The items of a `TodoWrite` list have the id "". */
export type Plan = (PlanItem & { id: string })[];

/** A call of a plan tool that has succeeded. `result` is its structured result, and `said` what the model was told. */
export interface PlanCall {
  name: unknown;
  input: JsonObject;
  fromSubagent: boolean;
  result?: JsonObject;
  said?: unknown;
}

export function isPlanTool(name: unknown): boolean {
  return PLAN_TOOLS.has(name);
}

/** Tells how a call changed the plan, and returns the new one. */
export function followPlan(plan: Plan, call: PlanCall, out: Narrator): Plan {
  const next = applyCall(plan, call);
  if (next?.length) out.plan(next);
  else if (next && plan.length > 0 && call.name === "TaskUpdate") out.planRemoved();
  return next?.slice(0, MAX_TASKS) ?? plan;
}

function applyCall(plan: Plan, { name, input, fromSubagent, result = {}, said }: PlanCall): Plan | null {
  // A subagent's TodoWrite list is its own; the task list is shared.
  if (name === "TodoWrite") return fromSubagent ? null : planItems(input.todos).map((item) => withId("", item));
  const tasks = plan.filter(({ id }) => id !== "");
  if (name === "TaskCreate") {
    const task = asObject(result.task);
    const id = asId(task.id) ?? /Task #(\d+)/.exec(toolDetail(said))?.[1] ?? `new-${tasks.length}`;
    return withTask(tasks, id, firstText(task.subject, input.subject, input.description), "pending");
  }
  if (name === "TaskUpdate") {
    const id = asId(input.taskId);
    const status = firstText(asObject(result.statusChange).to, input.status);
    if (status === "deleted") return tasks.filter((task) => task.id !== id);
    return id === null ? null : withTask(tasks, id, firstText(input.subject), status);
  }
  if (!Array.isArray(result.tasks)) return null;
  return result.tasks.flatMap((task, at) =>
    planItems([task]).map((item) => withId(asId(asObject(task).id) ?? `listed-${at}`, item))
  );
}

/** A resumed run updates ids that it never created, so an unknown one is added. */
function withTask(tasks: Plan, id: string, text: string | null, status: string | null): Plan {
  const known = tasks.find((task) => task.id === id);
  const task = withId(id, {
    text: text ?? known?.text ?? `task #${id}`,
    status: status === null ? known?.status ?? "pending" : planStatus(status),
  });
  return known ? tasks.with(tasks.indexOf(known), task) : [...tasks, task];
}

/** The text is shortened once here, since the whole list is gone through at every change. */
function withId(id: string, { text, status }: PlanItem): Plan[number] {
  return { id, text: truncateLine(text, 240), status };
}
