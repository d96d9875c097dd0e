import { type Assurance, judgeAssurance } from "../model/state/assurance.ts";
import { UserError } from "../base/os/errors.ts";
import { type Health, isAlarm, urgency } from "../model/health/health.ts";
import { isInRunsFolder } from "../store/record/layout.ts";
import { parseTime, type RunState } from "../model/state/run-state.ts";
import { basename } from "../base/os/paths.ts";
import type { Folded, Machine, RecordSnapshot, Seats } from "./machine.ts";
import { type RunSummary, summariseAssurance, summaryJson } from "../model/run-summary.ts";
import { byTurn, isQueued } from "../model/queue.ts";
import { shortId } from "../store/record/run-id.ts";

/** One row of `list`, the watcher or the board: a run with its health, or a machine that has no runs to show. */
export interface RunEntry {
  /** The same from poll to poll, and unique across machines. */
  key: string;
  /** `dialing` and `no signal` are a machine's own rows. A `seat`, a `herdr` agent and a `closed` runs folder have no record. */
  kind: "run" | "dialing" | "no signal" | "seat" | "herdr" | "closed";
  machine: Machine;
  /** Null for a machine's own row. Like every text in `state`, it is untrusted. */
  id: string | null;
  name: string | null;
  health: Health;
  /** One sentence, clean for a terminal. */
  reason: string;
  /** When the health began, on this computer's clock. */
  since: number | null;
  /** When the state last changed, on this computer's clock. */
  changed: number | null;
  /** Add this to one of the machine's own times, such as `state.started_at`, to get this computer's. */
  clockOffset: number;
  open: boolean;
  /** A run that is over needs a person for 24 hours, or until a newer run takes its name. */
  needsPerson: boolean;
  /** Abridged; `RunMonitor.state` reads the whole. */
  state: RunState | null;
  /** The record and the evidence behind the health. Null for a machine's own row. */
  snapshot: RecordSnapshot | null;
  /** The git tree of the folder of a run whose check passed, where it has been looked at. */
  treeNow?: string | null;
}

/**
 * Adds rows that no record stands behind. It is asked after each poll that a machine answers, and must not reject.
 * `runs` are that machine's own, in no order.
 */
export interface RowSource {
  rows(machine: Machine, runs: Overview): Promise<RunEntry[]>;
  /** The seats whose past runs `rows` needs, where a machine folds the rest away. It must not reject. */
  seats?(machine: Machine): Promise<Seats>;
}

export interface Overview {
  /** What is open or needs a person, the most urgent first. */
  current: readonly RunEntry[];
  /** Everything else, the newest first. The same array for as long as nothing in it changes. */
  history: readonly RunEntry[];
  /** The older runs that `history` leaves out. There are none unless `BoardMonitor.fold` was called. */
  folded?: ReadonlyMap<Machine, Folded>;
}

/** One figure of the folded runs, over all machines. */
export function foldedTotal({ folded }: Overview, field: Exclude<keyof Folded, "newest">): number {
  return folded?.values().reduce((sum, each) => sum + each[field], 0) ?? 0;
}

/** Whether a run that `before` had no entry for was among its folded ones, and so is no news. */
export function wasFolded(entry: RunEntry, before: Overview["folded"]): boolean {
  const { machine, open, needsPerson, changed, clockOffset } = entry;
  // On the machine's own clock, because the offset moves after a slow poll, and unfolding is one.
  return !open && !needsPerson && changed !== null &&
    changed - clockOffset <= (before?.get(machine)?.newest ?? -Infinity);
}

/** Most urgent first. Within one health, whoever has waited longest for a person; otherwise the newest. */
export function byUrgency(a: RunEntry, b: RunEntry): number {
  const age = (a.since ?? 0) - (b.since ?? 0);
  return urgency(a.health) - urgency(b.health) || (a.needsPerson && a.open ? age : -age) || byKey(a, b);
}

/**
 * Sorts by urgency, with the queue's tasks in their turn. Of the tasks that wait for a person for one reason, only the
 * first ranks as an alarm: a thousand of them would push every working run off the screen.
 */
export function inListOrder(entries: readonly RunEntry[]): RunEntry[] {
  const [leading, following] = [entries.filter(({ state }) => !isQueued(state)), [] as RunEntry[]];
  const seen = new Set<string>();
  const waiting = entries.filter(({ state }) => isQueued(state))
    .sort((a, b) => byTurn(a.state!.queue!, b.state!.queue!) || byKey(a, b));
  for (const entry of waiting) {
    const cause = `${entry.machine.name} ${entry.reason}`;
    (entry.health === "queued" || seen.has(cause) ? following : leading).push(entry);
    seen.add(cause);
  }
  const firstAfter = leading.sort(byUrgency).findIndex(({ health }) => urgency(health) > urgency("queued"));
  return firstAfter < 0 ? [...leading, ...following] : leading.toSpliced(firstAfter, 0, ...following);
}

export function byNewest(a: RunEntry, b: RunEntry): number {
  return (b.changed ?? 0) - (a.changed ?? 0) || byKey(b, a);
}

/** When a run started, on this computer's clock. */
export function startTime({ state, clockOffset }: RunEntry): number {
  return (parseTime(state?.started_at ?? null) ?? 0) + clockOffset;
}

/** In the order of starting. Start times are whole seconds, so they can tie. */
export function byStart(a: RunEntry, b: RunEntry): number {
  return startTime(a) - startTime(b) || Number(a.open) - Number(b.open) || byLastChange(a, b);
}

/** The least recently changed first. An ending has only its second, so within one the times of the files decide. */
export function byLastChange(a: RunEntry, b: RunEntry): number {
  const second = ({ changed, clockOffset }: RunEntry): number => Math.floor(((changed ?? 0) - clockOffset) / 1000);
  return second(a) - second(b) || (a.snapshot?.modified ?? 0) - (b.snapshot?.modified ?? 0) || byKey(a, b);
}

/** The most urgent health among entries that need a person, as a project or a machine shows it. */
export function mostUrgent(entries: readonly RunEntry[]): Health | null {
  return entries.filter((entry) => entry.needsPerson).sort(byUrgency)[0]?.health ?? null;
}

function byKey(a: RunEntry, b: RunEntry): number {
  return a.key < b.key ? -1 : Number(a.key > b.key);
}

/** What to type to mean this run: its id where that will find it, else its folder; `MACHINE:` first on a board. */
export function runHandle({ machine, snapshot }: RunEntry): string {
  const dir = snapshot?.dir ?? "";
  const run = machine.name !== null || isInRunsFolder(dir) ? basename(dir) : dir;
  return machine.name === null ? run : `${machine.name}:${run}`;
}

/** The same with a short id, for a person to read and type. */
export function shortHandle(entry: RunEntry): string {
  const handle = runHandle(entry);
  return handle.includes("/") ? handle : handle.replace(/[^:]+$/, shortId);
}

/** An entry with no record behind it. `key` need only be unique within its kind and machine. */
export function rowWithoutRecord(
  row: Pick<RunEntry, "kind" | "machine" | "key" | "health" | "reason"> & Partial<RunEntry>,
): RunEntry {
  return {
    ...{ id: null, name: null, since: null, changed: null, clockOffset: 0, state: null, snapshot: null },
    open: true,
    needsPerson: isAlarm(row.health),
    ...row,
    key: `${row.machine.name ?? ""}:${row.key && `${row.kind}:${row.key}`}`,
  };
}

/** A record that cannot be read is not known to be open, nor to be over. */
export function isOver({ kind, open, state }: RunEntry): boolean {
  return kind === "run" && !open && state !== null;
}

/** Whether the row is of a record whose state cannot be read. */
export function isUnread({ kind, state }: RunEntry): boolean {
  return kind === "run" && state === null;
}

/** Whether the row stands for a machine. Any other is shown like a run, though it may have no record. */
export function isMachineRow({ kind }: Pick<RunEntry, "kind">): boolean {
  return kind === "dialing" || kind === "no signal";
}

/** Whether the row says that a machine's runs cannot be seen. */
export function hidesRuns(entry: Pick<RunEntry, "kind">): boolean {
  return isMachineRow(entry) || entry.kind === "closed";
}

/** What stands behind a row that is done; null for any other. */
export function entryAssurance({ health, state, treeNow }: RunEntry): Assurance | null {
  return health === "done" ? judgeAssurance(state, treeNow) : null;
}

/** The plain face of an entry, which unlike the entry can be sent or stored. */
export function summarise({ id, name, machine, health, reason, needsPerson, state, treeNow }: RunEntry): RunSummary {
  return {
    id,
    name,
    machine: machine.name,
    health,
    reason,
    needs_person: needsPerson,
    ...summariseAssurance(state, treeNow),
  };
}

/** Writes an entry as `list --json` does. */
export function entryJson(entry: RunEntry, stateJson: string | null = entry.snapshot?.json ?? null): string {
  return summaryJson(summarise(entry), stateJson);
}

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
  if (entry.kind === "no signal" || entry.kind === "closed") return true;
  const age = entry.open ? 0 : Math.max(0, now - (entry.changed ?? 0));
  return (project === undefined || entry.state?.project.name === project) &&
    (agent === undefined || entry.state?.agent?.toLowerCase() === agent.toLowerCase()) && age <= newerThanMs &&
    age >= olderThanMs;
}

/** A run could not be looked up, because its machine does not answer. */
export class MachineSilent extends UserError {
  /** The machine's own row. */
  readonly entry: RunEntry;

  constructor(entry: RunEntry) {
    super(`${entry.machine.name}: ${entry.reason}`, 1);
    this.entry = entry;
  }
}
