import { asNumber, asObject, asString, firstText, type JsonObject, tryParse } from "../../../base/json/narrow.ts";
import { toolDetail } from "../../narrator/short-text.ts";

export const LOGIN_REQUIRED = -32000;
export const REQUEST_CANCELLED = -32800;

/** Words an error as `rpc CODE: message (cause)`. The message is often generic, with the cause in `data`. */
export function describeRpcError(error: JsonObject): string {
  const message = unwrapJsonMessage(asString(error.message) ?? "") || "error";
  const cause = firstText(toolDetail(error.data), asObject(error.data).details, invalidFields(error.data));
  const code = asNumber(error.code);
  return `${code === null ? "" : `rpc ${code}: `}${message}${cause && !message.includes(cause) ? ` (${cause})` : ""}`;
}

/** Takes the sentence out of a message that is an API's JSON body, as Gemini's are. */
export function unwrapJsonMessage(message: string): string {
  return (message.startsWith("{") && toolDetail(tryParse(message))) || message;
}

/** Lists bad parameters, which the SDK reports as a tree with `_errors` at each field. */
function invalidFields(data: unknown): string {
  return Object.entries(asObject(data))
    .flatMap(([field, report]) => {
      const errors = toolDetail(asObject(report)._errors);
      return errors === "" ? [] : [`${field}: ${errors}`];
    }).join("; ");
}
