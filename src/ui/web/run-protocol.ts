// What the server tells a run's own page. Like protocol.ts, this may change with any release.
import type { Activity } from "../../model/activity/activity.ts";
import type { RunState } from "../../model/state/run-state.ts";
import type { WorkDiff } from "../../model/work-diff.ts";
import type { PageRow } from "./protocol.ts";

export interface PageRun {
  row: PageRow;
  /** Unabridged. Null when it cannot be read. */
  state: RunState | null;
  explanation: {
    evidence: { signal: string; value: string; age_s: number | null }[];
    stderr: string[];
    screen: string | null;
    next: { command: string; why: string }[];
  };
  actions: Record<"send" | "stop" | "merge" | "read", { ok: true } | { ok: false; message: string }>;
}

/** The lines of a display between two byte offsets. */
export interface PageNarration {
  start: number;
  end: number;
  activities: Activity[];
  /** The line after `end`, which is still arriving. */
  unfinished: Activity[];
}

export interface PageDiff extends Omit<WorkDiff, "patch"> {
  patch: string;
  /** Whether the patch goes on beyond this. */
  cut: boolean;
}
