// The files of an edit whose own line cannot name them all.
import { asObject, firstText } from "../../base/json/narrow.ts";
import type { Activity } from "../../model/activity/activity.ts";

const MAX_PATHS = 1000;
const MAX_PATH = 1000;
/** Escaped, this many of the longest paths still fit a tag line. */
const PER_LINE = 7;

/** The files that a tool's input changes, if that is a patch in OpenAI's format. */
export function patchedPaths(input: unknown): string[] {
  const { patchText, patch, input: text } = asObject(input);
  const found = firstText(input, patchText, patch, text) ?? "";
  if (!found.trimStart().startsWith("*** Begin Patch")) return [];
  return [...found.matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)$/gm)].map(([, path]) => path!);
}

export function editFacts(paths: readonly string[]): Activity[] {
  const all = [...new Set(paths)].filter((path) => path !== "" && path.length <= MAX_PATH).slice(0, MAX_PATHS);
  return Array.from({ length: Math.ceil(all.length / PER_LINE) }, (_, at) => ({
    kind: "fact",
    facts: { edited: JSON.stringify(all.slice(at * PER_LINE, (at + 1) * PER_LINE)) },
  }));
}
