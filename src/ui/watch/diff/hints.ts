import type { RunEntry } from "../../../monitor/entry.ts";
import type { Hint } from "../screen-rows.ts";

export const DIFF_KEY = "d";

export function diffHints(entry: RunEntry | null | undefined): Hint[] {
  return entry?.state?.worktree ? [[DIFF_KEY, "diff"]] : [];
}
