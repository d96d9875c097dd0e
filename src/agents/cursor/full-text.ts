import { asObject, isObject, type JsonObject } from "../../base/json/narrow.ts";
import { type FullText, resultText } from "../full-text/full-text.ts";
import { readCall } from "./agent.ts";

export function readCursor(event: JsonObject, out: FullText): void {
  if (event.type !== "tool_call" || !isObject(event.tool_call)) return;
  const { name, args, result } = readCall(event.tool_call);
  out.begin(event.call_id, { name, input: args });
  if (event.subtype !== "completed") return;
  // The result has one key, which says how the call went.
  const outcome = Object.values(result).find(isObject) ?? result;
  out.update(event.call_id, { output: resultText(asObject(outcome).diffString ?? outcome), ends: true });
}
