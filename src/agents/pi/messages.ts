// What Pi's messages say of usage and endings, in either of its modes.
import { asObject, asString, type JsonObject, tryParse } from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { toolDetail } from "../narrator/short-text.ts";
import { sumKnown } from "../narrator/usage-meter.ts";

export interface Ending {
  subtype: string;
  cause?: string;
  /** The subtype is a stop reason of Pi's that is known to be neither a success nor a failure. */
  unknown?: true;
}

export function readEnding(message: JsonObject): Ending | null {
  switch (message.stopReason) {
    case "stop":
      return { subtype: "success" };
    case "length":
      return { subtype: "max_tokens" };
    case "aborted":
      return { subtype: "cancelled" };
    case "error":
      return { subtype: "api_error", cause: readableError(message.errorMessage) };
    case "toolUse":
    case "pending":
      return null;
    default:
      return typeof message.stopReason === "string" ? { subtype: message.stopReason, unknown: true } : null;
  }
}

/** `401 {"error":{"message":"invalid key"}}` becomes `401 invalid key`. */
export function readableError(error: unknown): string {
  const text = asString(error) ?? "";
  const bodyAt = text.indexOf("{");
  const message = bodyAt < 0 ? "" : toolDetail(tryParse(text.slice(bodyAt)));
  return message === "" ? text : text.slice(0, bodyAt) + message;
}

/** An extension's tool, or its refusal of a call, can end the run. A refused call never ran, so has no duration. */
export function endingAfterCall(event: JsonObject, earlier: Ending | null): Ending | null {
  if (asObject(event.result).terminate !== true) return earlier;
  if (event.isError !== true) return earlier ?? { subtype: "success" };
  return { subtype: "durationMs" in event ? "error" : "denied", cause: toolDetail(event.result) };
}

/** Adds one request's usage and returns its input tokens. */
export function addUsage(out: Narrator, report: unknown): number | null {
  const usage = asObject(report);
  const input = sumKnown(usage.input, usage.cacheRead, usage.cacheWrite);
  // Pi writes zeros for what it does not know: a failed request's tokens, an unlisted model's price.
  if (!input && !usage.output) return null;
  const cost = asObject(usage.cost).total || null;
  out.usage.add({ input, output: usage.output, cached: usage.cacheRead, cost_usd: cost });
  return input;
}
