import type { Health } from "../model/health/health.ts";
import type { RunEntry } from "./entry.ts";

export interface Filter {
  healths?: readonly Health[];
  project?: string;
  agent?: string;
  needsPerson?: boolean;
  /** Bounds on the time since the run last changed. An open run is changing now. */
  newerThanMs?: number;
  olderThanMs?: number;
}

export function matchesFilter(entry: RunEntry, filter: Filter, now: number): boolean {
  const { healths, project, agent, newerThanMs = Infinity, olderThanMs = 0 } = filter;
  if (healths && !healths.includes(entry.health)) return false;
  if (filter.needsPerson && !entry.needsPerson) return false;
  // A machine that does not answer may hold runs of any project, so it is never filtered out by one.
  if (entry.kind === "no signal") return true;
  const age = entry.open ? 0 : Math.max(0, now - (entry.changed ?? 0));
  return (project === undefined || entry.state?.project.name === project) &&
    (agent === undefined || entry.state?.agent === agent) && age <= newerThanMs && age >= olderThanMs;
}
