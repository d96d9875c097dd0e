import { truncateLine } from "../../base/text/sanitise.ts";
import { asArray, asObject, asString, compactJson, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { toolArg } from "../narrator/short-text.ts";

export interface Question {
  text: string;
  options: { label: string; description: string | null }[];
}

/** The questions in a call to `AskUserQuestion`, which arrives as a permission request. Empty for other tools. */
export function parseQuestions(toolName: unknown, input: unknown): Question[] {
  if (toolName !== "AskUserQuestion") return [];
  return asArray(asObject(input).questions).map(asObject).map(({ question, options }) => ({
    text: asString(question) ?? "",
    options: asArray(options).map((option) => ({
      label: firstText(asObject(option).label, option) ?? "?",
      description: firstText(asObject(option).description),
    })),
  }));
}

/** What a `can_use_tool` request asks, in one line. */
export function describeRequest(
  request: JsonObject,
  cwd: string | null,
): { reason: "permission" | "input"; text: string } {
  const questions = parseQuestions(request.tool_name, request.input);
  if (questions.length > 0) {
    const asked = questions.map(({ text, options }) =>
      options.length > 0 ? `${text} (${options.map(({ label }) => label).join(" / ")})` : text
    );
    return { reason: "input", text: asked.join(" ") };
  }
  const why = firstText(request.decision_reason);
  const call = `${truncateLine(asString(request.tool_name) ?? "tool", 40)} ${toolArg(request.input, cwd)}`;
  return { reason: "permission", text: why === null ? call : `${call} (${truncateLine(why, 80)})` };
}

/** All that a request asks, for the person who must decide. */
export function requestDetail(request: JsonObject): string {
  const questions = parseQuestions(request.tool_name, request.input);
  if (questions.length > 0) {
    return questions.flatMap((
      { text, options },
    ) => [
      text,
      ...options.map(({ label, description }) => `  - ${label}${description === null ? "" : `: ${description}`}`),
    ]).join("\n");
  }
  const fields = Object.entries({ ...asObject(request.input), "asked because": firstText(request.decision_reason) })
    .filter(([, value]) => value !== null)
    .map(([key, value]) => `${key}: ${(asString(value) ?? compactJson(value)).replaceAll("\n", "\n  ")}`);
  return [asString(request.tool_name) ?? "tool", ...fields].join("\n");
}
