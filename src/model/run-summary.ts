import { type Assurance, isStale, judgeAssurance } from "./state/assurance.ts";
import type { Doubt, RunState } from "./state/run-state.ts";
import type { Health } from "./health/health.ts";
import { inertJson, inertJsonText } from "../base/text/sanitise.ts";

/** A run and its health as plain data: what `list --json` prints, less the state. */
export interface RunSummary {
  id: string | null;
  name: string | null;
  /** Null outside a board. */
  machine: string | null;
  health: Health;
  /** One sentence, clean for a terminal. */
  reason: string;
  needs_person: boolean;
  /** What stands behind a run that is done; null for any other. */
  assurance?: Assurance | null;
  /** As in the state, but also for a record of a release that saved none. */
  doubts?: Doubt[];
  /** Whether the files have changed since the check passed; null when they were not compared. */
  stale?: boolean | null;
}

/** The part of a summary that says how far a success can be trusted. */
export function summariseAssurance(
  state: RunState | null,
  treeNow: string | null = null,
): Required<Pick<RunSummary, "assurance" | "doubts" | "stale">> {
  return { assurance: judgeAssurance(state, treeNow), doubts: state?.doubts ?? [], stale: isStale(state, treeNow) };
}

/** Writes a summary as `list --json` does. `stateJson` is the text of the run's `state.json`, passed on unparsed. */
export function summaryJson(summary: RunSummary, stateJson: string | null): string {
  return `${inertJson(summary).slice(0, -1)},"state":${stateJson === null ? null : inertJsonText(stateJson)}}`;
}

/** What Herdr calls every run of ours. A name that it knows, such as "claude", it would sometimes ignore. */
export const HERDR_AGENT = "agent-stream";
