// The items of a Codex turn: messages, tool calls and the plan.
import { truncateLine } from "../../base/text/sanitise.ts";
import { asArray, asId, asNumber, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { apiMessage, commandFailure } from "../narrator/error-text.ts";
import type { Narrator } from "../narrator/narrator.ts";
import type { PlanItem } from "../narrator/plan.ts";
import { shortPath, toolArg } from "../narrator/tool-text.ts";
import { eventType } from "../agent.ts";

const SHELL_WRAPPER = /^(?:\S*\/)?(?:ba|z|da)?sh -l?c (.*)$/s;
const QUOTING = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;
/** Far more than is ever shown of a command. */
const MAX_COMMAND_LENGTH = 20_000;

export class Items {
  readonly #out: Narrator;

  constructor(out: Narrator) {
    this.#out = out;
  }

  onItem(item: JsonObject, completed: boolean): void {
    const type = eventType(item);
    switch (type) {
      case "agent_message":
        return completed ? this.#out.say(asString(item.text) ?? "") : undefined;
      case "reasoning":
        return completed ? this.#out.think(asString(item.text) ?? "") : undefined;
      case "error":
        return completed ? this.#out.warning(apiMessage(item.message) || "unknown error") : undefined;
      case "todo_list":
        return this.#out.plan(planOf(item, completed));
      case "command_execution":
        return this.#onTool(item, completed, "shell", truncateLine(unwrapped(asString(item.command) ?? ""), 80));
      case "file_change":
        return this.#onTool(item, completed, "edit", changedPaths(item));
      case "mcp_tool_call":
        return this.#onTool(
          item,
          completed,
          [item.server, item.tool].filter(asString).join("."),
          toolArg(item.arguments),
        );
      case "collab_tool_call":
        return this.#onTool(item, completed, item.tool, truncateLine(asString(item.prompt) ?? "", 80));
      case "web_search":
        // The query may be known only once the search is over.
        if (!completed && firstText(item.query) === null) return;
        return this.#onTool(item, completed, "web_search", truncateLine(asString(item.query) ?? "", 80));
      default:
        return this.#out.unhandled(type, "codex item type");
    }
  }

  /** Some calls are first heard of when they end. */
  #onTool(item: JsonObject, completed: boolean, name: unknown, arg: string): void {
    const id = asId(item.id);
    if (!this.#out.isToolOpen(id)) this.#out.toolStarted(id, name, arg);
    if (!completed) return;
    const exitCode = asNumber(item.exit_code);
    if (exitCode) this.#out.toolFailed(id, commandFailure(exitCode, asString(item.aggregated_output) ?? ""));
    else if (item.status === "failed" || item.status === "declined" || item.error) {
      this.#out.toolFailed(id, item.error ?? item.result ?? firstText(item.aggregated_output) ?? unexplained(item));
    } else if (item.status === "in_progress" || item.status === "interrupted") this.#out.toolInterrupted(id);
    else this.#out.toolSucceeded(id);
  }
}

/** A refused approval looks like any other failure that has no output. */
function unexplained(item: JsonObject): string {
  return item.status === "declined" ? "declined" : "failed or was refused";
}

/** Codex tells only what is done, so the first item that is not is the active one, until the turn is over. */
function planOf(list: JsonObject, turnIsOver: boolean): PlanItem[] {
  const items = asArray(list.items).map(asObject).filter((item) => firstText(item.text) !== null);
  const active = turnIsOver ? -1 : items.findIndex((item) => item.completed !== true);
  return items.map((item, at) => ({
    text: asString(item.text) ?? "",
    status: item.completed === true ? "done" : at === active ? "active" : "pending",
  }));
}

/** The command as the model wrote it, without the `bash -lc '…'` that Codex puts around it. */
function unwrapped(command: string): string {
  const script = SHELL_WRAPPER.exec(command.slice(0, MAX_COMMAND_LENGTH))?.[1];
  return script?.replace(
    QUOTING,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
  ) ?? command;
}

function changedPaths(item: JsonObject): string {
  const [first = "", ...others] = asArray(item.changes).map((change) => asString(asObject(change).path) ?? "");
  return shortPath(others.length === 0 ? first : `${first} and ${others.length} more`);
}
