import type { RunIdentity } from "./run-state.ts";

/** The format of a record whose agent talks to a person in a terminal, and has no recorder. */
export const INTERACTIVE_FORMAT = "interactive";

export function isInteractive(run: Pick<RunIdentity, "format"> | null): boolean {
  return run?.format === INTERACTIVE_FORMAT;
}
