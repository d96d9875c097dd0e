import { asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { type FullText, resultText } from "../full-text/full-text.ts";

export function readGrok(event: JsonObject, out: FullText): void {
  if (event.toolCallId === undefined) return;
  if (event.type === "tool_call") {
    return out.begin(event.toolCallId, { name: firstText(event.toolName, event.title), input: event.rawInput });
  }
  // An update with no status only describes the call.
  if (event.type !== "tool_call_update" || !event.status) return;
  // A command's `output` is a list of bytes.
  const { output_for_prompt } = asObject(event.rawOutput);
  out.update(event.toolCallId, {
    output: resultText(event.content) || (asString(output_for_prompt) ?? resultText(event.rawOutput)),
    ends: ["completed", "failed", "cancelled"].includes(asString(event.status) ?? ""),
  });
}
