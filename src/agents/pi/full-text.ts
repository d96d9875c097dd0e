import { asObject, type JsonObject } from "../../base/json/narrow.ts";
import { type FullText, resultText } from "../full-text/full-text.ts";

export function readPi(event: JsonObject, out: FullText): void {
  switch (event.type) {
    case "message_end": {
      const { role, content } = asObject(event.message);
      return role === "user" ? out.prompt(resultText(content)) : undefined;
    }
    case "tool_execution_start":
      return out.begin(event.toolCallId, { name: event.toolName, input: event.args });
    case "tool_execution_update":
      return out.update(event.toolCallId, { output: resultText(event.partialResult) });
    case "tool_execution_end":
      return out.update(event.toolCallId, { output: resultText(event.result), ends: true });
  }
}
