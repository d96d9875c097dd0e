import { asObject, type JsonObject } from "../../base/json/narrow.ts";
import { type FullText, resultText } from "../full-text/full-text.ts";

export function readOpencode(event: JsonObject, out: FullText): void {
  const body = asObject(event.properties);
  if (event.type === "prompt") return out.prompt(body.text);
  if (event.type === "tool.started") return out.begin(body.callID, { name: body.tool, input: body.input });
  const part = asObject(event.part ?? body.part);
  if (part.type !== "tool") return;
  const { status, input, output, error } = asObject(part.state);
  const ends = status === "completed" || status === "error";
  out.begin(part.callID, { name: part.tool, input, output: ends ? resultText(error ?? output) : undefined, ends });
}
