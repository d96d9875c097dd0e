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
}

/** Writes a summary as `list --json` does. `stateJson` is the text of the run's `state.json`, passed on unparsed. */
export function summaryJson(summary: RunSummary, stateJson: string | null): string {
  return `${inertJson(summary).slice(0, -1)},"state":${stateJson === null ? null : inertJsonText(stateJson)}}`;
}

/** What Herdr calls every run of ours. A name that it knows, such as "claude", it would sometimes ignore. */
export const HERDR_AGENT = "agent-stream";
