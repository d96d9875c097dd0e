// Sums up runs: what needs a person, what can be merged, what failed, what changed, and what it all cost.
import { basename } from "../../base/os/paths.ts";
import { sanitiseLine, truncateLine } from "../../base/text/sanitise.ts";
import { runPagePath } from "../../model/page-address.ts";
import { wasNeverStarted } from "../../model/queue.ts";
import type { Report, ReportRun } from "../../model/report.ts";
import { labelForTask } from "../../model/state/header.ts";
import { timestamp } from "../../model/state/run-state.ts";
import { isMachineRow, type RunEntry, summarise } from "../../monitor/entry.ts";
import type { Machine } from "../../monitor/machine.ts";
import { openRequests, runArguments, shortRunWord } from "../../monitor/requests.ts";
import { shortId } from "../../store/record/run-id.ts";
import { listSpending, type Spending, totalsBy } from "../upkeep/usage-totals.ts";
import { awaitsMerge, boardFlag, placeRun } from "./place-run.ts";
import {
  changesOf,
  mayHaveEdits,
  needsReplay,
  replayTallies,
  savedTallies,
  type Tallies,
  waitedSeconds,
} from "./tallies.ts";

export const DEFAULT_PERIOD = "12h";
/** Each costs a round trip or two. The rest count as unknown. */
const MAX_REPLAYED = 200;
const AT_ONCE = 6;
const DAY_MS = 86_400_000;

export interface ReportRequest {
  /** With a period, every run there is, the most urgent first; without, the runs to report on. */
  entries: readonly RunEntry[];
  period: { text: string; ms: number } | null;
  /** Those of the board. */
  machines: readonly Pick<Machine, "name" | "boardFile">[];
  now: number;
}

/** `entries` are those behind `report.runs`, in the same order. */
export async function buildReport(request: ReportRequest): Promise<{ report: Report; entries: RunEntry[] }> {
  const { period, machines, now } = request;
  const from = now - (period?.ms ?? Infinity);
  const entries = request.entries.filter((entry) => entry.open || entry.needsPerson || (entry.changed ?? now) >= from);
  const isContinued = findContinued(request.entries);
  const allSpending = listSpending(request.entries);
  const included = new Set(entries);
  const spending = allSpending.filter(({ run }) => included.has(run));
  const costs = new Map(spending.map(({ run, usage }) => [run, usage?.cost_usd ?? null]));
  const tallies = await readTallies(entries);
  const runs = await Promise.all(entries.map(async (entry, at): Promise<ReportRun> => {
    const requests = entry.health === "blocked" ? await openRequests(entry) : [];
    return {
      ...describeEntry(entry),
      ...placeRun(entry, requests, isContinued(entry)),
      changes: changesOf(entry, tallies[at]!),
      cost_usd: costs.get(entry) ?? null,
      waited_s: waitedSeconds(entry, tallies[at]!, now),
    };
  }));

  const names = machines.flatMap(({ name }) => name ?? []);
  const boardFile = machines.find(({ boardFile }) => boardFile)?.boardFile;
  const board_flag = boardFile ? ` --board ${runArguments(boardFile)}` : "";
  const wholeBoard = names.length === 0 ? "" : board_flag || " --board";
  const older = request.entries.filter((entry) => !included.has(entry) && awaitsMerge(entry) && !isContinued(entry));
  const days = Math.ceil(older.reduce((most, { changed }) => Math.max(most, now - changed!), 0) / DAY_MS + 0.1);
  const report: Report = {
    generated_at: timestamp(now),
    since: period?.text ?? null,
    machines: names,
    silent: entries.filter(isMachineRow).map(({ machine }) => machine.name!),
    board_flag,
    runs,
    edits_unknown: entries.filter((entry, at) => mayHaveEdits(entry) && !tallies[at]!.edited).length,
    older_unmerged: older.length === 0
      ? null
      : { runs: older.length, next: `agent-stream report --since ${days}d${wholeBoard}` },
    cost: {
      ...totalCost(entries, spending, from),
      next: period && spending.length > 0
        ? `agent-stream usage --since ${runArguments(period.text)}${wholeBoard}`
        : null,
    },
    waited: totalWait(entries, runs, tallies),
    details: null,
  };
  return { report, entries };
}

/** Says whether a later run has taken up a run's conversation, and with it its worktree. */
function findContinued(entries: readonly RunEntry[]): (entry: RunEntry) => boolean {
  const key = ({ machine }: RunEntry, dir: string): string => `${machine.name} ${basename(dir)}`;
  const continued = new Set(
    entries.flatMap((entry) => entry.state?.continues ? key(entry, entry.state.continues) : []),
  );
  return (entry) => entry.snapshot !== null && continued.has(key(entry, entry.snapshot.dir));
}

async function readTallies(entries: readonly RunEntry[]): Promise<Tallies[]> {
  const tallies = entries.map(savedTallies);
  const due = [...entries.keys()].filter((at) => needsReplay(entries[at]!)).slice(0, MAX_REPLAYED);
  await Promise.all(Array.from({ length: AT_ONCE }, async () => {
    for (let at; (at = due.shift()) !== undefined;) tallies[at] = await replayTallies(entries[at]!);
  }));
  return tallies;
}

function describeEntry(
  entry: RunEntry,
): Omit<ReportRun, "section" | "cause" | "next" | "changes" | "cost_usd" | "waited_s"> {
  const { id, name, state, snapshot, machine, since, open } = entry;
  const clean = (text: string | null | undefined): string | null => sanitiseLine(text ?? "").trim() || null;
  const title = clean(name) ?? clean(labelForTask(state?.task ?? "")) ?? (id && shortId(id)) ?? machine.name ?? "";
  return {
    ...summarise(entry),
    ...{ id: clean(id), name: clean(name), project: clean(state?.project.name), agent: clean(state?.agent), open },
    run: snapshot && shortRunWord(entry),
    page: snapshot && runPagePath([machine.name ?? [], basename(snapshot.dir)].flat().join(":")),
    title: truncateLine(title, 1000),
    since: since === null ? null : timestamp(since),
    disposition: state?.disposition?.status ?? null,
  };
}

function totalCost(entries: RunEntry[], spending: Spending[], from: number): Omit<Report["cost"], "next"> {
  const [total] = totalsBy(spending, [], "");
  const unreadable = entries.filter(({ kind, state }) => (kind === "run" || kind === "closed") && !state).length;
  return {
    usd: total?.cost_usd ?? null,
    runs: spending.length + unreadable,
    runs_unknown: (total?.runs_without_cost ?? 0) + unreadable,
    runs_from_earlier: spending.filter(({ started, usage }) => started < from && usage?.cost_usd).length,
    usage_lacks: total?.usage_lacks.map(sanitiseLine) ?? [],
  };
}

function totalWait(entries: RunEntry[], runs: ReportRun[], tallies: Tallies[]): Report["waited"] {
  const seconds = (at: number): number => runs[at]!.waited_s ?? 0;
  const started = [...entries.keys()].filter((at) =>
    ["run", "closed"].includes(entries[at]!.kind) && !wasNeverStarted(entries[at]!.state)
  );
  const waited = started.filter((at) => seconds(at) > 0 || runs[at]!.health === "blocked");
  const [longest] = waited.sort((a, b) => seconds(b) - seconds(a));
  return {
    seconds: waited.reduce((sum, at) => sum + seconds(at), 0),
    runs: waited.length,
    runs_waiting: waited.filter((at) => runs[at]!.health === "blocked").length,
    runs_unknown: started.filter((at) => !tallies[at]!.waited || tallies[at]!.isPartial).length,
    next: longest === undefined
      ? null
      : `agent-stream ${runs[longest]!.open ? "explain" : "follow"} ${runs[longest]!.run}${
        boardFlag(entries[longest]!)
      }`,
  };
}
