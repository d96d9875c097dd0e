// An MCP server's own question to the user, which Claude passes on as a control request.
import {
  asArray,
  asObject,
  compactJson,
  firstText,
  isObject,
  type JsonObject,
  tryParse,
} from "../../base/json/narrow.ts";
import type { Answer } from "../../model/state/requests.ts";

/** What the server asks, in one line. */
export function describeElicitation({ mcp_server_name, message, url }: JsonObject): string {
  const question = [firstText(message), firstText(url)].filter(Boolean).join(" ");
  return `${firstText(mcp_server_name) ?? "an MCP server"} asks: ${question}`;
}

/** The question and the fields of its form, for the person who must answer. */
export function elicitationDetail(request: JsonObject): string {
  const fields = formFields(request).map(([name, field]) => {
    const takes = asArray(field.enum).map((choice) => firstText(choice) ?? compactJson(choice)).join(" / ");
    const about = firstText(field.description, field.title);
    const preset = "default" in field ? `, by default ${compactJson(field.default)}` : "";
    return `  - ${name} (${takes || (firstText(field.type) ?? "string")}${preset})${
      about === null ? "" : `: ${about}`
    }`;
  });
  const how = fields.length > 1 ? ["Answer with one line for each field, or with a JSON object."] : [];
  return [describeElicitation(request), ...fields, ...how].join("\n");
}

/** The MCP result for an answer. A field that the answer leaves out keeps its default. */
export function elicitationResult(answer: Answer, request: JsonObject): JsonObject {
  if (answer.how !== "allow" && answer.how !== "reply") return { action: "decline" };
  if (request.mode === "url") return { action: "accept" };
  const text = answer.how === "reply" ? answer.text : null;
  const given = tryParse(text ?? "");
  const fields = formFields(request);
  const lines = text === null ? [] : fields.length === 1 ? [text] : text.split(/\r?\n/);
  const content = fields.map(([name, field], at) => {
    const line = lines[at];
    const value = isObject(given) ? given[name] : line ? fieldValue(line, field) : undefined;
    return [name, value ?? field.default];
  });
  return { action: "accept", content: Object.fromEntries(content.filter(([, value]) => value !== undefined)) };
}

function formFields(request: JsonObject): [string, JsonObject][] {
  return Object.entries(asObject(asObject(request.requested_schema).properties))
    .map(([name, field]) => [name, asObject(field)]);
}

/** Text that does not fit its field is sent as it is, for the server to refuse. It is never guessed at. */
function fieldValue(line: string, { type }: JsonObject): unknown {
  const text = line.trim();
  if (type === "boolean" && /^(y|yes|true|n|no|false)$/i.test(text)) return /^[yt]/i.test(text);
  if ((type === "number" || type === "integer") && text !== "" && Number.isFinite(Number(text))) return Number(text);
  return type === "array" ? text.split(/\s*,\s*/) : text;
}
