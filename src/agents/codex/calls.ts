// The tool calls in a Codex session file, and the requests that are about them.

import {
  asArray,
  asId,
  asObject,
  asString,
  compactJson,
  firstText,
  type JsonObject,
  tryParse,
} from "../../base/json/narrow.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import type { Call, OpenPrompt } from "../interactive/turn-state.ts";
import type { Turns } from "../interactive/turns.ts";
import { planItems } from "../narrator/plan.ts";
import { shortPath, toolArg } from "../narrator/short-text.ts";
import { tellItem } from "./items.ts";
import type { CallInput, Memory } from "./memory.ts";

export const NAMES = new Map([["exec_command", "shell"], ["shell_command", "shell"], ["apply_patch", "edit"]]);
/** The headless names of the items that end a call. */
const ITEM_TYPES = new Map([
  ["CommandExecution", "command_execution"],
  ["FileChange", "file_change"],
  ["McpToolCall", "mcp_tool_call"],
  ["WebSearch", "web_search"],
]);
const QUESTION_TOOL = "request_user_input";
const NEVER_ASKS = /^(wait|wait_agent|sleep|spawn_agent|send_input|send_message|close_agent|list_agents)$/;
const REFUSED = /^[^\n]*rejected by user/i;
const ABORTED = /^(Wall time[^\n]*\n)?aborted\b/;
const FAILED =
  /^(failed to|unsupported (custom tool )?call|\w+ (verification )?failed|approval policy is|Script failed)/;

export function startCall(call: JsonObject, owner: string | null, turns: Turns, memory: Memory): void {
  const { talk } = turns;
  const id = asId(call.call_id);
  const tool = asString(call.name) ?? "tool";
  const args = asObject(tryParse(asString(call.arguments) ?? ""));
  if (tool === "update_plan") {
    if (owner !== null) return;
    talk.plan = planItems(args.plan).map((item, at) => ({ ...item, id: String(at) }));
    return turns.out.plan(talk.plan);
  }
  if (id === null) return;
  const name = NAMES.get(tool) ?? tool;
  const command = name === "shell" ? firstText(args.cmd, args.command) : null;
  const script = asString(call.input);
  const questions = tool === QUESTION_TOOL ? asArray(args.questions).map(describeQuestion) : [];
  const text = script ?? (questions.join("\n") || describeFields(args));
  const path = name === "edit" ? /^\*\*\* \w+ File: (.*)$/m.exec(text)?.[1] : undefined;
  const arg = path ? shortPath(path) : command ?? script ?? questions[0] ?? toolArg(args);
  turns.startCall({ id, name, arg: truncateLine(arg, 80), owner });
  const isEscalated = (args.sandbox_permissions ?? "use_default") !== "use_default";
  const open = Object.entries(memory.inputs).filter(([key]) => talk.calls.some((each) => each.id === key));
  memory.inputs = Object.fromEntries([...open, [id, { text, command, isEscalated }]]);
}

/** Ends a call by its item. A command that a script ran, or that outlasted its call, is first heard of here. */
export function endItem(given: JsonObject, turns: Turns): void {
  const item = headlessItem(given);
  if (!item) return;
  turns.closeCall(asId(item.id), item.status === "declined" ? "deny" : "allow");
  tellItem(item, true, turns.out);
}

/** An item of the session file as a headless run would give it; null unless it is a call. */
export function headlessItem(item: JsonObject): JsonObject | null {
  const type = ITEM_TYPES.get(asString(item.type) ?? "");
  const changes = Object.keys(asObject(item.changes)).map((path) => ({ path }));
  return type ? { ...item, type, command: asArray(item.command).at(-1), changes } : null;
}

/** Ends a call that no item did, by what the model was told of it. */
export function endCall(id: string | null, output: string, turns: Turns): void {
  const wasStopped = REFUSED.test(output) || ABORTED.test(output);
  if (!turns.closeCall(id, wasStopped ? "deny" : FAILED.test(output) ? "withdrawn" : "allow")) return;
  if (ABORTED.test(output)) turns.out.toolInterrupted(id);
  else if (wasStopped || FAILED.test(output)) turns.out.toolFailed(id, output);
  else turns.out.toolSucceeded(id);
}

/** The open calls that a dialog may be about, the likeliest first. Codex does not say which it is. */
export function findAskable({ talk }: Turns, { inputs }: Memory, kind: OpenPrompt["kind"]): Call[] {
  const rank = ({ id, wasAsked }: Call): number => wasAsked ? 2 : inputs[id]?.isEscalated ? 0 : 1;
  return talk.calls.filter(({ id, name }) => inputs[id] && !NEVER_ASKS.test(name))
    .filter(({ name }) => (name === QUESTION_TOOL) === (kind === "input"))
    .sort((a, b) => rank(a) - rank(b));
}

/** Raises the request for the first of these calls. The others are named, since it could be about one of them. */
export function askAbout(calls: Call[], turns: Turns, memory: Memory, more: Partial<OpenPrompt> = {}): void {
  const { id, name, arg, owner } = calls[0]!;
  const { command, text }: CallInput = memory.inputs[id]!;
  if (name === QUESTION_TOOL) return turns.ask({ kind: "input", call: id, owner, terminalOnly: true }, arg, text);
  const others = calls.slice(1).map((each) => `\nalso under way: ${each.name} ${each.arg}`).join("");
  // Keys go only to a dialog that can be matched with its call.
  const terminalOnly = more.terminalOnly || !["shell", "edit", "exec"].includes(name);
  const request = { kind: "permission", call: id, owner, command, ...more, terminalOnly } as const;
  turns.ask(request, `${name} ${arg}`, `${name}\n${text}${others}`);
}

function describeQuestion(question: unknown): string {
  const options = asArray(asObject(question).options).map(asObject)
    .map(({ label, description }) => `  - ${[label, description].filter(asString).join(": ")}`);
  return [asString(asObject(question).question) ?? "?", ...options].join("\n");
}

function describeFields(args: JsonObject): string {
  return Object.entries(args)
    .map(([key, value]) => `${key}: ${(asString(value) ?? compactJson(value)).replaceAll("\n", "\n  ")}`).join("\n");
}
