import { truncateLine } from "../../base/text/sanitise.ts";
import { asArray, asId, asNumber, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { apiMessage, commandFailure, shortPath, toolArg } from "../narrator/short-text.ts";
import type { Narrator } from "../narrator/narrator.ts";
import type { PlanItem } from "../narrator/plan.ts";
import { eventType } from "../agent.ts";

const SHELL_WRAPPER = /^(?:\S*\/)?(?:ba|z|da)?sh -l?c (.*)$/s;
const QUOTING = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;
/** Far more than is ever shown of a command. */
const MAX_COMMAND_LENGTH = 20_000;

/** Tells one item of a Codex turn: a message, a tool call or the plan. */
export function tellItem(item: JsonObject, completed: boolean, out: Narrator): void {
  const type = eventType(item);
  const tellCall = (name: unknown, arg: string): void => tellTool(item, completed, name, arg, out);
  switch (type) {
    case "agent_message":
      return completed ? out.say(asString(item.text) ?? "") : undefined;
    case "reasoning":
      return completed ? out.think(asString(item.text) ?? "") : undefined;
    case "error":
      return completed ? out.warning(apiMessage(item.message) || "unknown error") : undefined;
    case "todo_list":
      return out.plan(readPlan(item, completed));
    case "command_execution":
      return tellCall("shell", truncateLine(unwrapCommand(asString(item.command) ?? ""), 80));
    case "file_change":
      return tellCall("edit", changedPaths(item));
    case "mcp_tool_call":
      return tellCall([item.server, item.tool].filter(asString).join("."), toolArg(item.arguments));
    case "collab_tool_call":
      return tellCall(item.tool, truncateLine(asString(item.prompt) ?? "", 80));
    case "web_search":
      // The query may be known only once the search is over.
      if (!completed && firstText(item.query) === null) return;
      return tellCall("web_search", truncateLine(asString(item.query) ?? "", 80));
    default:
      return out.unhandled(type, "codex item type");
  }
}

/** Tells a call's start and end. Some calls are first heard of when they end. */
function tellTool(item: JsonObject, completed: boolean, name: unknown, arg: string, out: Narrator): void {
  const id = asId(item.id);
  if (!out.isToolOpen(id)) out.toolStarted(id, name, arg);
  if (!completed) return;
  const exitCode = asNumber(item.exit_code);
  if (exitCode) out.toolFailed(id, commandFailure(exitCode, asString(item.aggregated_output) ?? ""));
  else if (item.status === "failed" || item.status === "declined" || item.error) {
    out.toolFailed(id, item.error ?? item.result ?? firstText(item.aggregated_output) ?? describeSilentFailure(item));
    if (item.status === "declined") out.denied();
  } else if (item.status === "in_progress" || item.status === "interrupted") out.toolInterrupted(id);
  else if (typeof item.status !== "string" || item.status === "completed") {
    const paths = listPaths(item);
    out.toolSucceeded(id, paths.length === 1 && paths[0] === arg ? [] : paths);
  } else {
    out.unhandled(item.status, "codex item status");
    out.toolInterrupted(id);
  }
}

/** Words a failure that has no output, which is also how a refused approval looks. */
function describeSilentFailure(item: JsonObject): string {
  return item.status === "declined" ? "declined" : "failed or was refused";
}

/** Reads the plan. Codex tells only what is done, so the first other item is active until the turn is over. */
function readPlan(list: JsonObject, turnIsOver: boolean): PlanItem[] {
  const items = asArray(list.items).map(asObject).filter((item) => firstText(item.text) !== null);
  const active = turnIsOver ? -1 : items.findIndex((item) => item.completed !== true);
  return items.map((item, at) => ({
    text: asString(item.text) ?? "",
    status: item.completed === true ? "done" : at === active ? "active" : "pending",
  }));
}

/** The command as the model wrote it, without the `bash -lc '…'` that Codex puts around it. */
export function unwrapCommand(command: string): string {
  const script = SHELL_WRAPPER.exec(command.slice(0, MAX_COMMAND_LENGTH))?.[1];
  return script?.replace(
    QUOTING,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
  ) ?? command;
}

function listPaths(item: JsonObject): string[] {
  return asArray(item.changes).map((change) => asString(asObject(change).path) ?? "");
}

function changedPaths(item: JsonObject): string {
  const [first = "", ...others] = listPaths(item);
  return shortPath(others.length === 0 ? first : `${first} and ${others.length} more`);
}
