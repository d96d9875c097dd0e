import { truncateLine } from "../../../base/text/sanitise.ts";
import { asArray, asId, asObject, asString, firstText, isObject, type JsonObject } from "../../../base/json/narrow.ts";
import type { Narrator } from "../../narrator/narrator.ts";
import { planFromTool } from "../../narrator/plan.ts";
import { toolArg } from "../../narrator/tool-text.ts";
import { InvalidEvent } from "../../agent.ts";
import { isAboutPlan, TodoTable } from "../../copilot/todo-table.ts";
import { KEPT_OUTPUT, Terminals } from "./terminals.ts";
import { resultOf } from "./tool-result.ts";

const MAX_CALLS = 4096;

export type PermissionState = "asked" | "allowed" | "denied" | "withdrawn";

interface Call {
  id: string;
  fields: JsonObject;
  /** OpenCode's only name for the tool, which later titles replace. */
  firstTitle: string | null;
  streamed: string;
  shown: boolean;
  permission: PermissionState | null;
}

/** Tool calls arrive as patches. Each is shown once its arguments are known, and closed once, with its true result. */
export class ToolCalls {
  readonly terminals = new Terminals();
  /** After a cancel, a call that fails was only cut off. */
  cancelling = false;
  readonly #out: Narrator;
  readonly #open = new Map<string, Call>();
  readonly #closed = new Set<string>();
  readonly #todos = new TodoTable();

  constructor(out: Narrator) {
    this.#out = out;
  }

  get anyOpen(): boolean {
    return this.#open.size > 0;
  }

  /** Whether the update begins a call. Patches can follow a final status, and some agents use an id again. */
  begins(update: JsonObject): boolean {
    const id = asId(update.toolCallId) ?? "";
    return !this.#open.has(id) && (update.sessionUpdate === "tool_call" || !this.#closed.has(id));
  }

  /** Returns "refused" if the call ended by a rejected permission, and "unexplained" if that is merely likely. */
  patch(update: JsonObject): "refused" | "unexplained" | null {
    const id = asId(update.toolCallId);
    if (id === null) throw new InvalidEvent();
    const call = this.begins(update) ? this.#begin(id, update) : this.#open.get(id);
    if (call === undefined) return null;
    if (update.sessionUpdate === "tool_call_content_chunk") {
      if (call.streamed.length < KEPT_OUTPUT) {
        call.streamed += asString(asObject(asObject(update.content).content).text) ?? "";
      }
      return null;
    }
    call.fields = { ...call.fields, ...update };
    const delta = asString(asObject(asObject(update._meta).terminal_output_delta).data);
    if (delta !== null) call.streamed = (call.streamed + delta).slice(-KEPT_OUTPUT);
    if (hasArguments(call.fields)) this.#show(call);
    return /^(completed|failed|cancelled)$/.test(asString(update.status) ?? "") ? this.#finish(call) : null;
  }

  /** Shows the call that a permission request is about, which may be the first that is heard of its arguments. */
  asked(toolCall: JsonObject): JsonObject {
    const call = this.#open.get(asId(toolCall.toolCallId) ?? "");
    if (call === undefined) return toolCall;
    if (!call.shown) call.fields = { ...call.fields, ...toolCall };
    call.permission = "asked";
    this.#show(call);
    return { ...call.fields, ...toolCall };
  }

  decide(id: string | null, permission: PermissionState): void {
    const call = this.#open.get(id ?? "");
    if (call) call.permission = permission;
  }

  showAll(): void {
    for (const call of this.#open.values()) this.#show(call);
  }

  /** Some agents never close a call that was rejected or cut off. Those in `background` are still running. */
  endTurn(cutShort: boolean, background: readonly unknown[]): void {
    this.showAll();
    const running = new Set(background.map(asObject).map((work) => asId(work.toolCallId ?? work.terminalId)));
    for (const call of [...this.#open.values()]) {
      if (call.permission === "denied") this.#out.toolFailed(this.#close(call), "permission denied");
      else if (cutShort && !running.has(call.id)) this.#out.toolInterrupted(this.#close(call));
    }
    this.cancelling = false;
  }

  #begin(id: string, update: JsonObject): Call {
    const call = { id, fields: {}, firstTitle: asString(update.title), streamed: "", shown: false, permission: null };
    if (this.#open.size >= MAX_CALLS) this.#close(this.#open.values().next().value!);
    this.#open.set(id, call);
    return call;
  }

  #show(call: Call): void {
    if (call.shown) return;
    call.shown = true;
    const name = nameOf(call.fields);
    if (keepsPlan(call)) this.#out.quietToolStarted(call.id, name);
    else this.#out.toolStarted(call.id, name, argumentOf(call, name));
  }

  #finish(call: Call): "refused" | "unexplained" | null {
    this.#show(call);
    const { kind, detail } = resultOf(call.fields, call.streamed, this.terminals);
    const id = this.#close(call);
    if (kind === "done") {
      this.#out.toolSucceeded(id);
      this.#changePlan(call);
    } else if (call.permission === "denied") this.#out.toolFailed(id, detail || "permission denied");
    else if (kind === "interrupted" || call.permission === "withdrawn" || this.cancelling) {
      this.#out.toolInterrupted(id);
    } else {
      this.#out.toolFailed(id, detail);
      if (kind === "refused") return "refused";
      if (call.permission === "asked" && detail === "") return "unexplained";
    }
    return null;
  }

  #changePlan(call: Call): void {
    const sql = planSql(call);
    if (sql === null) this.#out.plan(planFromTool(planToolName(call), call.fields.rawInput) ?? []);
    else this.#todos.follow(sql, this.#out);
  }

  #close({ id }: Call): string {
    this.#open.delete(id);
    if (this.#closed.add(id).size > MAX_CALLS) this.#closed.delete(this.#closed.values().next().value!);
    return id;
  }
}

export function nameOf(fields: JsonObject): string {
  return firstText(fields.name, fields.kind) ?? "tool";
}

/** Claude and OpenCode announce a call while the model is still writing its input. */
function hasArguments({ status, rawInput, title }: JsonObject): boolean {
  if (isObject(rawInput) && Object.keys(rawInput).some((key) => key !== "cwd" && key !== "replace_all")) return true;
  if (status === "in_progress") return true;
  return !isObject(rawInput) && firstText(title, rawInput) !== null;
}

function argumentOf({ fields, firstTitle }: Call, name: string): string {
  const title = firstText(fields.title);
  const input = isObject(fields.rawInput) && Object.keys(fields.rawInput).length === 0 ? "" : toolArg(fields.rawInput);
  if (title === null) return input || toolArg(asArray(fields.locations)[0]);
  const isToolName = title === firstTitle && /^\w+$/.test(title) && input !== "" && input !== title;
  if (isToolName) return title.toLowerCase() === name.toLowerCase() ? input : truncateLine(`${title} ${input}`, 80);
  return truncateLine(title.startsWith(`${name} `) ? title.slice(name.length + 1) : title, 80);
}

function planToolName({ fields, firstTitle }: Call): string {
  return firstText(fields.name) ?? (/^\w+$/.test(firstTitle ?? "") ? firstTitle! : "");
}

/** Copilot keeps its plan in a table, and its own `plan` updates are empty. */
function planSql({ fields }: Call): string | null {
  const query = asString(asObject(fields.rawInput).query) ?? "";
  const isSql = fields.kind === "other" && /^\s*(insert|replace|update|delete|drop)\s/i.test(query);
  return isSql && isAboutPlan(query) ? query : null;
}

/** Gemini's plan tool shows only in the id of its call. */
function keepsPlan(call: Call): boolean {
  return planFromTool(planToolName(call), call.fields.rawInput) !== null || call.id.startsWith("write_todos__") ||
    planSql(call) !== null;
}
