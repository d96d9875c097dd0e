import { asObject, asString, firstText, tryParse } from "../json/narrow.ts";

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
