import { asArray, asObject, asString, compactJson, firstText, type JsonObject } from "../../../base/json/narrow.ts";

/** Everything that a permission request asks for, uncut, with the gist on the first line. */
export function describePermission(params: JsonObject, call: JsonObject): string {
  const subject = asObject(params.subject);
  const { command, ...input } = asObject(call.rawInput);
  const content = asArray(call.content).map(asObject);
  const parts = [
    commandText(subject.command ?? command),
    firstText(call.title),
    firstText(params.title),
    firstText(params.description),
    firstText(subject.cwd) && `in ${subject.cwd}`,
    ...asArray(call.locations).map((location) => asString(asObject(location).path)),
    ...content.map(contentText),
    asString(call.rawInput),
    ...Object.entries(input).map(([key, value]) => `${key}: ${asString(value) ?? compactJson(value)}`),
  ];
  return [...new Set(parts.filter(Boolean))].join("\n") || (firstText(call.name, call.kind) ?? "an unnamed action");
}

function commandText(command: unknown): string | null {
  if (command === undefined || command === null) return null;
  if (!Array.isArray(command)) return asString(command) ?? compactJson(command);
  return command.map((word) => typeof word === "string" && /^[\w./=:-]+$/.test(word) ? word : compactJson(word))
    .join(" ");
}

function contentText(item: JsonObject): string | null {
  if (item.type !== "diff") return asString(asObject(item.content).text);
  const changes = asArray(item.changes).map(asObject).map(({ operation, path }) =>
    `${asString(operation) ?? "change"} ${asString(path) ?? "?"}`
  );
  const lines = [asString(item.path), ...changes, asString(asObject(item.patch).text)];
  return [...lines, prefixLines("-", item.oldText), prefixLines("+", item.newText)].filter(Boolean).join("\n");
}

function prefixLines(mark: string, text: unknown): string | null {
  if (typeof text !== "string" || text === "") return null;
  return text.replace(/\n$/, "").split("\n").map((line) => mark + line).join("\n");
}
