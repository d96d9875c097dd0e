// A report in sections, groups and plain phrases, which the terminal, Markdown and the web page all draw.

import { formatCost, formatDuration, plural } from "../../base/text/units.ts";
import { HEALTHS } from "../../model/health/health.ts";
import type { Report, ReportChanges, ReportRun } from "../../model/report.ts";

/** What differs between two tellings of one cause: durations, process ids, request ids. */
const PARTICULARS = /\b(?:\d[\d.]*(?:ms|[smhd]))+\b|\b\d{4,}\b|\b(?=[\w-]*\d)[\w-]{12,}/g;
const MERGE_ORDER = ["checked", "claimed", "stale", "doubted"];
const MAX_MERGED_AT_ONCE = 6;

/** Runs that have one thing to say. */
export interface ReportGroup {
  runs: ReportRun[];
  status: string;
  cause: string;
  next: string[];
}

export interface OutlineSection {
  key: "needs_you" | "ready_to_merge" | "failed" | "changed";
  title: string;
  runs: ReportRun[];
  groups: ReportGroup[];
}

/** Unlike elsewhere, a success that nobody checked is called `claimed`. */
export function statusWord({ disposition, assurance, health }: ReportRun): string {
  return disposition?.replace("-", " ") ?? assurance ?? health;
}

/** The sections that have runs. `isGrouped` puts those with a like cause together. */
export function outline(report: Report, isGrouped: boolean): OutlineSection[] {
  const inSection = (key: string): ReportRun[] => report.runs.filter(({ section }) => section === key);
  const rank = (run: ReportRun): number => MERGE_ORDER.indexOf(run.assurance ?? "");
  const isMachine = (run: ReportRun): number => Number(run.run === null && run.name === null && run.id === null);
  const failed = inSection("failed");
  const changed = report.runs.filter(({ section, changes, disposition }) =>
    changes && section !== "ready_to_merge" && disposition !== "discarded"
  );
  const section = (key: OutlineSection["key"], title: string, runs: ReportRun[]): OutlineSection => {
    const alike = Map.groupBy(runs, (run, at) => isGrouped ? likeness(key, run) : at);
    const groups = [...alike.values()].map((same) => makeGroup(key, same, report));
    // The cause that took the most runs comes first.
    return {
      key,
      title,
      runs,
      groups: key === "failed" ? groups.sort((a, b) => b.runs.length - a.runs.length) : groups,
    };
  };
  return [
    section("needs_you", "Needs you", inSection("needs_you").sort((a, b) => isMachine(b) - isMachine(a))),
    section("ready_to_merge", "Ready to merge", inSection("ready_to_merge").sort((a, b) => rank(a) - rank(b))),
    section("failed", failed.some(({ assurance }) => assurance) ? "Failed or doubted" : "Failed", failed),
    section("changed", "Changed", changed),
  ].filter(({ runs }) => runs.length > 0);
}

function likeness(key: OutlineSection["key"], run: ReportRun): string {
  if (key === "changed") return `${run.project}`;
  const status = statusWord(run);
  if (key === "ready_to_merge" && status !== "doubted" && !run.doubts?.length) return status;
  // Each request has its own answer, and each machine its own trouble.
  const isOwn = run.next[0]?.startsWith("agent-stream answer ") || run.run === null;
  return `${status} ${isOwn ? `${run.machine} ${run.title} ${run.run}` : run.cause.replace(PARTICULARS, "#")}`;
}

function makeGroup(key: OutlineSection["key"], runs: ReportRun[], report: Report): ReportGroup {
  const first = runs[0]!;
  const group = { runs, status: statusWord(first), cause: first.cause, next: first.next };
  const files = filesPhrase(runs.flatMap(({ changes }) => changes ?? []));
  const command = (verb: string, about: ReportRun[]): string =>
    `agent-stream ${verb} ${about.map(({ run }) => run).join(" ")}${report.board_flag}`;
  if (key === "changed") {
    const isAlike = runs.every((run) => statusWord(run) === group.status);
    const next = runs.length === 1 ? command("report", runs) : searchCommand(first.project, report);
    return { runs, status: isAlike ? group.status : "edited", cause: files, next: next ? [next] : [] };
  }
  if (key !== "ready_to_merge") return group;
  const isPlain = (group.status === "checked" || group.status === "claimed") && !first.doubts?.length;
  const cause = isPlain ? files || first.cause : [first.cause, files].filter(Boolean).join("; ");
  const isBatch = runs.length > 1 && group.status !== "doubted";
  const batches = Map.groupBy(runs.toReversed(), (_, at) => Math.floor(at / MAX_MERGED_AT_ONCE)).values();
  return { ...group, cause, next: isBatch ? [...batches].map((batch) => command("merge", batch)) : first.next };
}

/** The command that lists the changed files run by run. */
export function searchCommand(project: string | null, report: Report): string | null {
  if (report.since === null) return null;
  const only = /^\w[\w.-]*$/.test(project ?? "") ? ` --project ${project}` : "";
  const board = report.machines.length === 0 ? "" : report.board_flag || " --board";
  return `agent-stream search --touched '*'${only} --since ${report.since.replaceAll(" ", "")}${board}`;
}

/** The group's next step. A long merge takes several commands. */
export function firstCommands({ next }: ReportGroup): string[] {
  return next.every((command) => command.startsWith("agent-stream merge ")) ? next : next.slice(0, 1);
}

export function fullName({ machine, title }: ReportRun): string {
  return machine && machine !== title ? `${machine}:${title}` : title;
}

/** `3 files: a.py, b.py, c.py`, or "". */
export function filesPhrase(changes: readonly ReportChanges[]): string {
  const files = [...new Set(changes.flatMap(({ files }) => files))];
  const unlisted = changes.some(({ files, count }) => count !== files.length);
  const exact = changes.length === 1 ? changes[0]!.count : unlisted ? null : files.length;
  if (exact === 1 && files.length === 1) return files[0]!;
  const count = exact === null ? `${files.length} or more files` : plural(exact, "file");
  return changes.length === 0 ? "" : files.length === 0 ? count : `${count}: ${files.slice(0, 20).join(", ")}`;
}

/** `Last 12h: 30 runs on 3 machines`. */
export function headline({ since, runs, machines, silent }: Report): string {
  const count = plural(runs.filter(({ run }) => run !== null).length, "run");
  const heard = silent.length > 0 ? `${machines.length - silent.length} of ` : "";
  const where = machines.length === 0 ? "" : ` on ${heard}${plural(machines.length, "machine")}`;
  return since === null ? count : `Last ${since}: ${count}${where}`;
}

/** The runs that no section lists: `4 working, 2 merged`, or "". */
export function restPhrase({ runs }: Report): string {
  const rest = runs.filter(({ section }) => section === "other")
    .sort((a, b) => HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health));
  const word = (run: ReportRun): string =>
    run.disposition
      ? statusWord(run)
      : run.open || run.health === "done" || run.health === "cancelled"
      ? run.health
      : "continued";
  return [...Map.groupBy(rest, word)].map(([status, same]) => `${same.length} ${status}`).join(", ");
}

export function costPhrase({ cost, silent, runs }: Report): string {
  const gaps = [
    cost.runs_unknown > 0 && runs.length > 1 && `${plural(cost.runs_unknown, "run")} unknown`,
    silent.length > 0 && `without ${silent.join(", ")}`,
    cost.usage_lacks.length > 0 && `without ${cost.usage_lacks.join(", ")}`,
  ].filter(Boolean);
  const notes = [...gaps, cost.runs_from_earlier > 0 && `${cost.runs_from_earlier} begun earlier`].filter(Boolean);
  if (cost.usd === null) return cost.runs === 0 && silent.length === 0 ? "nothing" : "unknown";
  return `${gaps.length > 0 ? "at least " : ""}${formatCost(cost.usd)}${
    notes.length > 0 ? ` (${notes.join(", ")})` : ""
  }`;
}

/** How long runs have waited for a person. */
export function waitedPhrase({ waited, silent, runs }: Report): string {
  const isPartial = waited.runs_unknown > 0 || silent.length > 0;
  if (waited.runs === 0 && isPartial && waited.runs_unknown + silent.length >= runs.length) return "unknown";
  const gaps = [
    waited.runs_unknown > 0 && `${waited.runs_unknown} unknown`,
    silent.length > 0 && `without ${silent.join(", ")}`,
  ];
  const notes = [waited.runs_waiting > 0 && (runs.length > 1 ? "" : "still waiting")];
  const aside = [...notes, ...runs.length > 1 ? gaps : []].filter(Boolean).join(", ");
  const time = waited.runs === 0
    ? isPartial ? "none known" : "none"
    : `${isPartial ? "at least " : ""}${formatDuration(waited.seconds)}${
      runs.length > 1 ? ` in ${plural(waited.runs, "run")}` : ""
    }`;
  return aside ? `${time} (${aside})` : time;
}

/** What to say when no section asks for anything. */
export function calmPhrase({ runs }: Report): string | null {
  if (runs.length === 0) return "No runs in this time.";
  return runs.some(({ section }) => section === "needs_you" || section === "failed") ? null : "Nothing needs you.";
}

/** Says that the changes are not all known, or is "". */
export function unreadPhrase({ edits_unknown: count }: Report): string {
  return count === 0 ? "" : `the edits of ${plural(count, "run")} in an older format`;
}

export function olderPhrase(count: number): string {
  return `${plural(count, "older run")} not merged`;
}
