import { asArray, asObject, asString, type JsonObject, tryParse } from "../../base/json/narrow.ts";
import { type CallNews, type FullText, joinLines, resultText } from "../full-text/full-text.ts";
import { headlessItem, NAMES } from "./calls.ts";
import { unwrapCommand } from "./items.ts";

export function readCodex(event: JsonObject, out: FullText): void {
  if (event.type === "event_msg" || event.type === "response_item") return readEntry(asObject(event.payload), out);
  if (!/^item\./.test(asString(event.type) ?? "")) return;
  const item = asObject(event.item);
  const call = describeItem(item);
  if (call) out.begin(item.id, event.type === "item.completed" ? { ...call, ...readEnd(item) } : call);
}

/** An entry of the session file. */
function readEntry(entry: JsonObject, out: FullText): void {
  switch (entry.type) {
    case "user_message":
      return out.prompt(resultText(entry.message));
    case "function_call":
    case "custom_tool_call": {
      const input = entry.input ?? tryParse(asString(entry.arguments) ?? "");
      return out.begin(entry.call_id, { name: NAMES.get(asString(entry.name) ?? "") ?? entry.name, input });
    }
    case "function_call_output":
    case "custom_tool_call_output":
      // Its item gave the same, without the figures that are put around it for the model.
      return out.update(entry.call_id, {
        output: out.hasOutput(entry.call_id) ? "" : resultText(entry.output),
        ends: true,
      });
    case "item_completed": {
      const given = asObject(entry.item);
      if (given.type === "UserMessage") return out.prompt(resultText(given.content));
      const item = headlessItem(given);
      const call = item && describeItem(item);
      if (call && !out.has(given.id)) out.begin(given.id, call);
      if (call) out.update(given.id, readEnd(item));
    }
  }
}

function describeItem(item: JsonObject): CallNews | null {
  switch (item.type) {
    case "command_execution":
      return { name: "shell", input: unwrapCommand(asString(item.command) ?? "") };
    case "file_change": {
      const changes = asArray(item.changes).map(asObject);
      const lines = changes.map(({ kind, path }) => [kind, path].filter(asString).join(" "));
      return { name: "edit", title: `and ${changes.length - 1} more`, input: joinLines(lines) };
    }
    case "mcp_tool_call":
      return { name: [item.server, item.tool].filter(asString).join("."), input: item.arguments };
    case "collab_tool_call":
      return { name: item.tool, input: item.prompt };
    case "web_search":
      return { name: "web_search", input: item.query };
    default:
      return null;
  }
}

function readEnd(item: JsonObject): CallNews {
  const result = item.aggregated_output ?? item.error ?? item.result ?? item.agents_states;
  return { output: result === undefined ? undefined : resultText(result), ends: true };
}
