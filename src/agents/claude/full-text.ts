import { asArray, asObject, type JsonObject } from "../../base/json/narrow.ts";
import { type FullText, resultText } from "../full-text/full-text.ts";

export function readClaude(event: JsonObject, out: FullText): void {
  if (event.hook_event_name !== undefined) return readHook(event, out);
  if (event.type !== "assistant" && event.type !== "user") return;
  for (const block of asArray(asObject(event.message).content).map(asObject)) {
    if (block.type === "tool_use" || block.type === "server_tool_use") {
      out.begin(block.id, { name: block.name, input: block.input });
    } else if (block.tool_use_id) out.update(block.tool_use_id, { output: resultText(block.content), ends: true });
  }
}

function readHook(hook: JsonObject, out: FullText): void {
  switch (hook.hook_event_name) {
    case "UserPromptSubmit":
      return out.prompt(hook.prompt);
    case "PreToolUse":
      return out.begin(hook.tool_use_id, { name: hook.tool_name, input: hook.tool_input });
    case "PostToolUse":
    case "PostToolUseFailure":
    case "PermissionDenied":
      return out.update(hook.tool_use_id, {
        output: resultText(hook.tool_response ?? hook.error ?? hook.reason),
        ends: true,
      });
    case "PostToolBatch":
      // This is what the model was told, where the hook before gave the tool's own data.
      for (const call of asArray(hook.tool_calls).map(asObject)) {
        out.update(call.tool_use_id, { output: resultText(call.tool_response), ends: true });
      }
  }
}
