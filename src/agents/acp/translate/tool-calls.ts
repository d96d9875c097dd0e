import { editedPath } from "../../../model/state/edited-files.ts";
import { truncateLine } from "../../../base/text/sanitise.ts";
import { asArray, asId, asObject, asString, firstText, isObject, type JsonObject } from "../../../base/json/narrow.ts";
import { BoundedMap } from "../../narrator/bounded-map.ts";
import type { Narrator } from "../../narrator/narrator.ts";
import { planFromTool } from "../../narrator/plan.ts";
import { toolArg } from "../../narrator/short-text.ts";
import { InvalidEvent } from "../../agent.ts";
import { isAboutPlan, TodoTable } from "../../copilot/todo-table.ts";
import { CallFields, MAX_CALL_TEXT, MAX_OPEN_CALLS } from "../call-fields.ts";
import { KEPT_OUTPUT, readToolResult, Terminals } from "./tool-result.ts";

const MAX_REQUESTS = 1024;
const FINAL_STATUSES = ["completed", "failed", "cancelled"];
const OPEN_STATUSES = ["pending", "in_progress", "paused"];

/** A denial by the agent's own settings, which does not end its turn. */
const DENIED_BY_RULE = /^(The user has specified a rule which prevents|Permission denied: Auto mode)/;

/** What a call's end says of a denial: that one ended it, that one probably did, or that the agent has got past it. */
type DenialSign = "refused" | "unexplained" | "went-on" | null;

type PermissionState = "asked" | "allowed" | "denied" | "withdrawn";

interface Call {
  id: string;
  patches: CallFields;
  fields: JsonObject;
  /** How many denials came before it began. */
  denialsBefore: number;
  /** OpenCode's only name for the tool, which later titles replace. */
  firstTitle: string | null;
  streamed: string;
  shown: boolean;
  permission: PermissionState | null;
}

/** Shows each tool call once its patches give its arguments, and closes it once, with its true result. */
export class ToolCalls {
  readonly terminals = new Terminals();
  /** After a cancel, a call that fails was only cut off. */
  cancelling = false;
  /** How many requests of this turn were denied. */
  denials = 0;
  readonly #out: Narrator;
  readonly #open = new Map<string, Call>();
  readonly #closed = new Set<string>();
  readonly #requests = new BoundedMap<string | null, { callId: string | null; options: JsonObject[] }>(MAX_REQUESTS);
  readonly #todos = new TodoTable();
  #size = 0;
  #hasForgotten = false;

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

  patch(update: JsonObject): DenialSign {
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
    this.#apply(call, update);
    const delta = asString(asObject(asObject(update._meta).terminal_output_delta).data);
    if (delta !== null) call.streamed = (call.streamed + delta).slice(-KEPT_OUTPUT);
    if (hasArguments(call.fields)) this.#show(call);
    const status = asString(update.status) ?? "pending";
    if (FINAL_STATUSES.includes(status)) return this.#finish(call);
    if (!OPEN_STATUSES.includes(status)) this.#out.unhandled(status, "acp tool status");
    return null;
  }

  /** Shows the call that a request is about, which may be news, and returns what is asked in a few words. */
  permissionRequested(id: string | null, params: JsonObject): string {
    const named = asObject(params.toolCall ?? asObject(params.subject).toolCall);
    const callId = asId(named.toolCallId);
    const options = asArray(params.options).map(asObject).map(({ optionId, kind }) => ({ optionId, kind }));
    this.#requests.set(id, { callId, options });
    const call = this.#open.get(callId ?? "");
    if (call) {
      if (!call.shown) this.#apply(call, named);
      call.permission = "asked";
      this.#show(call);
    }
    return summariseRequest(params, { ...call?.fields, ...named });
  }

  permissionAnswered(id: string | null, result: JsonObject): PermissionState | null {
    const options = this.#requests.get(id)?.options;
    if (options === undefined) return null;
    const { outcome, optionId } = asObject(result.outcome);
    const kind = firstText(options.find((option) => option.optionId === optionId)?.kind) ?? "";
    if (outcome === "selected") return this.settlePermission(id, kind.startsWith("reject") ? "denied" : "allowed");
    // "cancelled" is also the only way to deny when no option rejects.
    return this.settlePermission(id, this.cancelling ? "withdrawn" : "denied");
  }

  settlePermission(id: string | null, state: PermissionState): PermissionState {
    const call = this.#open.get(this.#requests.get(id)?.callId ?? "");
    if (call) call.permission = state;
    if (state === "denied") this.denials++;
    this.#requests.delete(id);
    return state;
  }

  showAll(): void {
    for (const call of this.#open.values()) this.#show(call);
  }

  /** Closes rejected and cut-off calls, which some agents never do. Those in `background` are still running. */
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
    const patches = new CallFields();
    const call = {
      ...{ id, patches, fields: patches.values, firstTitle: asString(update.title)?.slice(0, 200) ?? null },
      ...{ denialsBefore: this.denials, streamed: "", shown: false, permission: null },
    };
    this.#open.set(id, call);
    return call;
  }

  /** Patches a call, and forgets the oldest others while too much is held. */
  #apply(call: Call, update: JsonObject): void {
    this.#size += call.patches.patch(update);
    while (this.#open.size > MAX_OPEN_CALLS || (this.#size > MAX_CALL_TEXT && this.#open.size > 1)) {
      this.#close(this.#open.values().find((each) => each !== call)!);
      if (this.#hasForgotten) continue;
      this.#hasForgotten = true;
      const limit = `${MAX_OPEN_CALLS} tool calls, or ${MAX_CALL_TEXT / 2 ** 20} MiB of them`;
      this.#out.warning(`the agent has more than ${limit}, open at once; the oldest are no longer followed`);
    }
  }

  #show(call: Call): void {
    if (call.shown) return;
    call.shown = true;
    const name = readToolName(call.fields);
    if (keepsPlan(call)) this.#out.quietToolStarted(call.id, name);
    else this.#out.toolStarted(call.id, name, describeArguments(call, name));
  }

  #finish(call: Call): DenialSign {
    this.#show(call);
    const { kind, detail } = readToolResult(call.fields, call.streamed, this.terminals);
    const id = this.#close(call);
    if (kind === "done") {
      this.#out.toolSucceeded(id, unnamedEdits(call));
      this.#changePlan(call);
      if (this.denials > 0 && call.denialsBefore === this.denials) return "went-on";
    } else if (call.permission === "denied") this.#out.toolFailed(id, detail || "permission denied");
    else if (kind === "interrupted" || call.permission === "withdrawn" || this.cancelling) {
      this.#out.toolInterrupted(id);
    } else {
      this.#out.toolFailed(id, detail);
      if (kind === "failed" && DENIED_BY_RULE.test(detail)) this.denials++;
      if (kind === "refused") {
        this.denials++;
        return "refused";
      }
      if (call.permission === "asked" && detail === "") return "unexplained";
    }
    return null;
  }

  #changePlan(call: Call): void {
    const sql = planSql(call);
    if (sql === null) this.#out.plan(planFromTool(planToolName(call), call.fields.rawInput) ?? []);
    else this.#todos.follow(sql, this.#out);
  }

  #close({ id, patches }: Call): string {
    this.#size -= patches.size;
    this.#open.delete(id);
    if (this.#closed.add(id).size > MAX_OPEN_CALLS) this.#closed.delete(this.#closed.values().next().value!);
    return id;
  }
}

function summariseRequest(params: JsonObject, call: JsonObject): string {
  const title = firstText(params.title, call.title) ?? `${readToolName(call)} ${toolArg(call.rawInput)}`.trim();
  // A title such as "Edit files" does not say what would be allowed.
  const target = [asObject(params.subject).command, asObject(call.rawInput).command].find((each) => each !== title);
  const path = call.kind === "execute" ? null : asObject(asArray(call.locations)[0]).path;
  const more = firstText(params.description, target, path);
  return `${truncateLine(title, 80)}${more === null || title.includes(more) ? "" : ` (${truncateLine(more, 100)})`}`;
}

function readToolName(fields: JsonObject): string {
  return firstText(fields.name, fields.kind) ?? "tool";
}

/** Whether a call can be shown. Claude and OpenCode announce one while the model is still writing its input. */
function hasArguments({ status, rawInput, title }: JsonObject): boolean {
  if (isObject(rawInput) && Object.keys(rawInput).some((key) => key !== "cwd" && key !== "replace_all")) return true;
  if (status === "in_progress") return true;
  return !isObject(rawInput) && firstText(title, rawInput) !== null;
}

function describeArguments({ fields, firstTitle }: Call, name: string): string {
  const title = firstText(fields.title);
  const input = isObject(fields.rawInput) && Object.keys(fields.rawInput).length === 0 ? "" : toolArg(fields.rawInput);
  if (title === null) return input || toolArg(asArray(fields.locations)[0]);
  const isToolName = title === firstTitle && /^\w+$/.test(title) && input !== "" && input !== title;
  if (isToolName) return title.toLowerCase() === name.toLowerCase() ? input : truncateLine(`${title} ${input}`, 80);
  // A title such as "Read README.md" repeats the name, and "Read File" adds nothing to it.
  const repeatsName = `${title.slice(0, name.length + 1).toLowerCase()} `.startsWith(`${name.toLowerCase()} `);
  const rest = repeatsName ? title.slice(name.length + 1) : title;
  const target = repeatsName && /^(File)?$/.test(rest) ? input || toolArg(asArray(fields.locations)[0]) : "";
  return target || truncateLine(rest, 80);
}

/** The files that a call has edited, unless its line says as much. A title may be just "Editing files". */
function unnamedEdits(call: Call): string[] {
  const { kind, content, locations } = call.fields;
  if (kind !== "edit" && kind !== "delete" && kind !== "move") return [];
  const diffs = asArray(content).map(asObject).filter(({ type }) => type === "diff");
  const places = [...diffs, ...diffs.flatMap(({ changes }) => asArray(changes)), ...asArray(locations)];
  const paths = places.flatMap((place) => asString(asObject(place).path) ?? []);
  const name = readToolName(call.fields);
  const named = editedPath(`${name} ${describeArguments(call, name)}`);
  return keepsPlan(call) || paths.every((path) => path === named || path.endsWith(`/${named}`)) ? [] : paths;
}

function planToolName({ fields, firstTitle }: Call): string {
  return firstText(fields.name) ?? (/^\w+$/.test(firstTitle ?? "") ? firstTitle! : "");
}

/** Returns the SQL with which a call edits Copilot's plan, whose own `plan` updates are empty. */
function planSql({ fields }: Call): string | null {
  const query = asString(asObject(fields.rawInput).query) ?? "";
  const isSql = fields.kind === "other" && /^\s*(insert|replace|update|delete|drop)\s/i.test(query);
  return isSql && isAboutPlan(query) ? query : null;
}

/** Whether a call only maintains the plan. Gemini's plan tool shows only in the id of its call. */
function keepsPlan(call: Call): boolean {
  return planFromTool(planToolName(call), call.fields.rawInput) !== null || call.id.startsWith("write_todos__") ||
    planSql(call) !== null;
}
