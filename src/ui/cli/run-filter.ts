// The flags with which `list` and `search` narrow down runs.
import { HEALTHS } from "../../model/health/health.ts";
import { type Filter, matchesFilter, type RunEntry } from "../../monitor/entry.ts";
import type { Flags, Options } from "./command.ts";
import { durationFlag, healthsFlag } from "./values.ts";

export const FILTER_OPTIONS = {
  health: { value: "HEALTH", help: "Only these healths, separated by commas", choices: HEALTHS, repeats: true },
  "needs-person": { help: "Only runs that need a person now" },
  mine: { help: "Inside a run: only the runs that it started" },
  project: { value: "NAME", help: "Only this project" },
  agent: { value: "NAME", help: "Only this agent" },
  since: { value: "DURATION", help: "Only runs that are open, or ended within this time" },
  "older-than": { value: "DURATION", help: "Only runs that ended longer ago than this" },
} as const satisfies Options;

export async function readFilter(flags: Flags<typeof FILTER_OPTIONS>): Promise<(entry: RunEntry) => boolean> {
  const filter: Filter = {
    healths: healthsFlag("health", flags.health?.join()),
    needsPerson: flags["needs-person"],
    project: flags.project,
    agent: flags.agent && (await import("../../agents/registry.ts")).findAgent(flags.agent)?.name || flags.agent,
    newerThanMs: durationFlag("since", flags.since),
    olderThanMs: durationFlag("older-than", flags["older-than"]),
  };
  const mine = flags.mine && new Set((await import("./own-helpers.ts")).ownHelpers());
  const isMine = ({ machine, snapshot }: RunEntry): boolean =>
    !mine || (!machine.remote && mine.has(snapshot?.dir ?? ""));
  return (entry) => matchesFilter(entry, filter, Date.now()) && isMine(entry);
}
