// Copilot's requests and questions, in the words that a person needs to answer them.
import { asArray, asId, asObject, asString, compactJson, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { Turns } from "../interactive/turns.ts";

/** Raises the request of a `permission.requested` entry. */
export function askPermission(data: JsonObject, owner: string | null, turns: Turns): void {
  const { kind, toolCallId, ...request } = asObject(data.permissionRequest);
  const call = turns.talk.calls.find(({ id }) => id === asId(toolCallId));
  const command = asString(request.fullCommandText);
  const subject = command ?? firstText(request.fileName, request.path, request.url);
  const title = `${call?.name ?? firstText(request.toolName, kind) ?? "tool"} ${subject ?? call?.arg ?? ""}`.trim();
  const paths = asArray(asObject(data.promptRequest).paths).filter((path) => typeof path === "string");
  const detail = [
    title,
    subject === null ? compactJson(request) : firstText(request.diff)?.trim(),
    paths.length > 0 && `It asks for access to ${paths.join(", ")}`,
    request.requestSandboxBypass === true && "It asks to leave the sandbox.",
    firstText(request.warning),
  ];
  turns.ask(
    {
      kind: "permission",
      key: asId(data.requestId) ?? "",
      call: call?.id ?? null,
      owner: call?.owner ?? owner,
      command,
    },
    title,
    detail.filter(Boolean).join("\n"),
  );
}

/** The whole question that a call puts to the person; null for a tool that asks none. */
export function describeQuestion(tool: string, input: JsonObject): string | null {
  if (tool === "exit_plan_mode") return ["Approve this plan?", firstText(input.summary) ?? ""].join("\n").trim();
  if (tool !== "ask_user") return null;
  const fields = Object.entries(asObject(asObject(input.requestedSchema).properties)).flatMap(([name, value]) => {
    const field = asObject(value);
    const list = { ...field, ...asObject(field.items) };
    const label = [firstText(field.title) ?? name, firstText(field.description)].filter(Boolean).join(": ");
    return [label, ...listChoices(list.enum ?? list.oneOf ?? list.anyOf)];
  });
  return [firstText(input.message, input.question) ?? "a question", ...listChoices(input.choices), ...fields].join(
    "\n",
  );
}

function listChoices(choices: unknown): string[] {
  return asArray(choices).map((choice) =>
    `- ${firstText(choice, asObject(choice).title, asObject(choice).const) ?? "?"}`
  );
}
