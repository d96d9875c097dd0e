// How a tool's input and result, and an API's error, are put into a few words.
import { asNumber, asObject, asString, compactJson, firstText, isObject, tryParse } from "../../base/json/narrow.ts";
import { sanitiseLine, truncateLine } from "../../base/text/sanitise.ts";

const ARG_LIMIT = 80;
const DETAIL_LIMIT = 160;
const MAX_DEPTH = 16;

const PATH_KEYS = ["path", "file_path", "filePath", "target_file", "notebook_path", "file", "dir"];
const ARG_KEYS = [
  ...["path", "file_path", "filePath", "target_file", "notebook_path", "command", "pattern", "url", "query"],
  ...["file", "dir", "description", "prompt", "subject", "taskId"],
];
const DETAIL_KEYS = [
  "output",
  "content",
  "text",
  "message",
  "error",
  "detail",
  "stderr",
  "stdout",
  "failure",
  "reason",
];

/** A tool's name as one word with no colon, so that `[error] NAME: …` can be told apart from other errors. */
export function toolName(name: unknown): string {
  return truncateLine(asString(name) ?? "", 40).trim().replace(/[ :]/g, "_") || "tool";
}

/** The most telling part of a tool's input. Paths under `cwd` are shown relative to it. */
export function toolArg(input: unknown, cwd: string | null = null): string {
  if (input === null || input === undefined) return "";
  const key = isObject(input) ? ARG_KEYS.find((name) => input[name] !== null && input[name] !== undefined) : undefined;
  if (key === undefined) return truncateLine(compactJson(input), ARG_LIMIT);
  const value = (input as Record<string, unknown>)[key];
  if (typeof value !== "string") return truncateLine(compactJson(value), ARG_LIMIT);
  return PATH_KEYS.includes(key) ? shortPath(value, cwd) : truncateLine(value, ARG_LIMIT);
}

/** A path keeps its end, where the file's name is. */
export function shortPath(path: string, cwd: string | null = null): string {
  const shown = sanitiseLine(cwd && path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path);
  if (shown.length <= ARG_LIMIT) return shown;
  const tail = [...shown.slice(-2 * ARG_LIMIT - 2)];
  return tail.length <= ARG_LIMIT ? shown : `...${tail.slice(3 - ARG_LIMIT).join("")}`;
}

/** A result of any shape, flattened to one short line. */
export function toolDetail(result: unknown): string {
  return truncateLine(flatten(result, 0), DETAIL_LIMIT);
}

/** A result of any shape as text, at its full length. */
export function wholeDetail(result: unknown): string {
  return flatten(result, 0);
}

function flatten(value: unknown, depth: number): string {
  if (value === null || value === undefined || depth > MAX_DEPTH) return "";
  if (Array.isArray(value)) return value.map((member) => flattenBlock(member, depth + 1)).filter(Boolean).join(" ");
  if (!isObject(value)) return String(value);
  for (const key of DETAIL_KEYS) {
    const text = flatten(value[key], depth + 1);
    if (text !== "") return text;
  }
  return "";
}

function flattenBlock(block: unknown, depth: number): string {
  const type = isObject(block) ? asString(block.type) : null;
  return type === "image" ? "[image]" : flatten(block, depth) || (type === "text" ? "" : type ?? "");
}

/** The sentence in an error message that may be an API's whole JSON reply. */
export function apiMessage(message: unknown): string {
  const text = asString(message) ?? "";
  const parsed = tryParse(text);
  const body = asObject(parsed);
  return firstText(parsed, asObject(body.error).message, body.message, body.detail, body.error) ?? text;
}

/** Why a command failed: its exit code, then the last line it printed, which is where programs say what went wrong. */
export function commandFailure(exitCode: number, output: string): string {
  const text = output.trimEnd();
  const lastLine = text.slice(text.lastIndexOf("\n") + 1).trim();
  return `exit ${exitCode}${lastLine && `: ${lastLine}`}`;
}

/** `2/10 in 500ms: cause`, with `?` for a figure that the event does not give. */
export function retryText(figures: { attempt: unknown; most: unknown; delayMs: unknown }, cause: string): string {
  const [attempt, most, delay] = [figures.attempt, figures.most, figures.delayMs].map(asNumber);
  return `${attempt ?? "?"}/${most ?? "?"} in ${delay == null ? "?" : Math.round(delay)}ms${cause && `: ${cause}`}`;
}

/** Text as one word of a tag line. */
export function word(text: string | null, limit: number): string {
  return truncateLine(text ?? "", limit).trim().replaceAll(" ", "_");
}
