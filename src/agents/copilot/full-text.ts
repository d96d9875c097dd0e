import { asObject, type JsonObject } from "../../base/json/narrow.ts";
import { type FullText, resultText } from "../full-text/full-text.ts";

export function readCopilot(event: JsonObject, out: FullText): void {
  const data = asObject(event.data);
  switch (event.type) {
    case "user.message":
      return out.prompt(data.content);
    case "tool.execution_start":
      return out.begin(data.toolCallId, { name: data.toolName, input: data.arguments });
    case "tool.execution_partial_result":
      return out.update(data.toolCallId, { output: resultText(data.partialOutput) });
    case "tool.execution_complete":
      return out.update(data.toolCallId, { output: resultText(data.error ?? data.result), ends: true });
  }
}
