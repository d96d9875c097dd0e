// What Gemini's headless and interactive modes both need to know of its tools.
import { asObject, firstText } from "../../base/json/narrow.ts";
import { toolArg } from "../narrator/short-text.ts";

export const SHELL = "run_shell_command";
/** A failed command is called a success. Only when it printed nothing do these words stand in for its output. */
export const SILENT_FAILURE = /^Command (exited with code: -?[1-9]\d*|terminated by signal: \w+|failed: .*)$/;

/** The few words that say what a call is about. */
export function callArg(name: string, parameters: unknown): string {
  const input = asObject(parameters);
  if (name === "list_directory") return toolArg({ dir: input.dir_path });
  if (name === "update_topic") return firstText(input.title, input.strategic_intent, input.summary) ?? "";
  return toolArg(parameters);
}
