import { asArray, asObject, asString, type JsonObject } from "../../base/json/narrow.ts";
import { type FullText, resultText } from "../full-text/full-text.ts";

export function readGemini(event: JsonObject, out: FullText): void {
  if (event.hook_event_name === "BeforeAgent") return out.prompt(event.prompt);
  if (event.type === "user" && event.content) return out.prompt(resultText(event.content));
  if (event.type === "gemini") return asArray(event.toolCalls).forEach((call) => readSavedCall(asObject(call), out));
  if (event.tool_id === undefined) return;
  if (event.type === "tool_use") out.begin(event.tool_id, { name: event.tool_name, input: event.parameters });
  else if (event.type === "tool_result") {
    const result = event.output || (event.error ?? event.output);
    out.update(event.tool_id, { output: result === undefined ? undefined : resultText(result), ends: true });
  }
}

/** The session file repeats a call each time that its message changes. */
function readSavedCall(call: JsonObject, out: FullText): void {
  if (!out.has(call.id)) out.begin(call.id, { name: call.name, input: call.args });
  if (!["success", "error", "cancelled"].includes(asString(call.status) ?? "")) return;
  const { response } = asObject(asObject(asArray(call.result)[0]).functionResponse);
  out.update(call.id, { output: resultText(response) || (asString(call.resultDisplay) ?? ""), ends: true });
}
