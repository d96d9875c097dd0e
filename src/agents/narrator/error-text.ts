import { asNumber, asObject, asString, firstText, tryParse } from "../../base/json/narrow.ts";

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
