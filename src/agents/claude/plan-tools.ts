import { truncateLine } from "../../base/text/sanitise.ts";
import { asArray, asId, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { type PlanItem, planItems, planStatus } from "../narrator/plan.ts";
import { toolDetail } from "../narrator/tool-text.ts";

const PLAN_TOOLS: ReadonlySet<unknown> = new Set(["TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet"]);
const MAX_REMEMBERED = 2000;

export function isPlanTool(name: unknown): boolean {
  return PLAN_TOOLS.has(name);
}

/** Follows Claude's plan through `TodoWrite` and through the `Task…` tools, whose ids exist only in their results. */
export class PlanTools {
  readonly #out: Narrator;
  readonly #calls = new Map<string | null, { name: string; input: JsonObject }>();
  #tasks = new Map<string, PlanItem>();

  constructor(out: Narrator) {
    this.#out = out;
  }

  /** Returns false for a call that is not about the plan. */
  onCall(block: JsonObject, fromSubagent: boolean): boolean {
    const name = asString(block.name) ?? "";
    if (!isPlanTool(name)) return false;
    const input = asObject(block.input);
    if (this.#calls.size < MAX_REMEMBERED) this.#calls.set(asString(block.id), { name, input });
    this.#out.quietToolStarted(asString(block.id), name);
    // A subagent's TodoWrite list is its own; the task list is shared.
    if (name === "TodoWrite" && !fromSubagent) this.#out.plan(planItems(input.todos));
    return true;
  }

  /** Returns false for the result of a call that is not about the plan. */
  onResult(block: JsonObject, structured: JsonObject): boolean {
    const id = asString(block.tool_use_id);
    const call = this.#calls.get(id);
    if (!call) return false;
    this.#calls.delete(id);
    // A TaskUpdate on an unknown id is not marked `is_error`.
    if (block.is_error === true || structured.success === false) {
      this.#out.toolFailed(id, block.content);
      return true;
    }
    this.#out.toolSucceeded(id);
    const hadTasks = this.#tasks.size > 0;
    if (call.name === "TaskCreate") this.#create(call.input, asObject(structured.task), block.content);
    else if (call.name === "TaskUpdate") this.#update(call.input, asObject(structured.statusChange));
    else if (Array.isArray(structured.tasks)) this.#list(structured.tasks);
    else return true;

    if (this.#tasks.size > 0) this.#out.plan([...this.#tasks.values()]);
    else if (hadTasks && call.name === "TaskUpdate") this.#out.planRemoved();
    return true;
  }

  #create(input: JsonObject, task: JsonObject, content: unknown): void {
    const id = asId(task.id) ?? /Task #(\d+)/.exec(toolDetail(content))?.[1] ?? `new-${this.#tasks.size}`;
    this.#set(id, {
      text: firstText(task.subject, input.subject, input.description) ?? `task #${id}`,
      status: "pending",
    });
  }

  /** A resumed run updates ids that it never created. */
  #update(input: JsonObject, change: JsonObject): void {
    const id = asId(input.taskId);
    const status = firstText(change.to, input.status);
    if (id === null) return;
    if (status === "deleted") return void this.#tasks.delete(id);
    const known = this.#tasks.get(id);
    this.#set(id, {
      text: firstText(input.subject) ?? known?.text ?? `task #${id}`,
      status: status === null ? known?.status ?? "pending" : planStatus(status),
    });
  }

  #list(tasks: unknown): void {
    this.#tasks = new Map();
    for (const [at, task] of asArray(tasks).entries()) {
      const [item] = planItems([task]);
      if (item) this.#set(asId(asObject(task).id) ?? `listed-${at}`, item);
    }
  }

  #set(id: string, item: PlanItem): void {
    // Shortened once here, since the whole list is gone through at every change.
    const short = { ...item, text: truncateLine(item.text, 240) };
    if (this.#tasks.has(id) || this.#tasks.size < MAX_REMEMBERED) this.#tasks.set(id, short);
  }
}
