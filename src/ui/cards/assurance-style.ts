// How a success looks, by what stands behind it. One that is only claimed keeps the look of `done`.

import { type Assurance, describeDoubts } from "../../model/state/assurance.ts";
import type { RunState } from "../../model/state/run-state.ts";
import type { Look, Paint } from "../theme/look.ts";
import { cleanLine } from "./layout.ts";

export const ASSURANCE_MEANINGS = {
  checked: "done, and your check passed",
  stale: "done, but files changed after its check",
  doubted: "done, but something speaks against it",
} as const;

/** The words are plain, so that they tell the cases apart in any theme and without colour. */
export function assuranceStyle(
  assurance: Assurance | null,
  { marks, paint }: Look,
): { mark: string; word: string; paint: Paint } | null {
  if (assurance === null || assurance === "claimed") return null;
  return assurance === "checked"
    ? { mark: marks.done, word: assurance, paint: paint.ok }
    : { mark: marks.warn, word: assurance, paint: paint.warn };
}

/** What is shown in place of the agent's claim, or "". */
export function doubtPhrase(state: RunState, assurance: Assurance | null): string {
  if (assurance === "stale") return cleanLine(`files changed after \`${state.verification?.command}\` passed`);
  return assurance === null ? "" : cleanLine(describeDoubts(state));
}
