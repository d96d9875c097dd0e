import { foldedTotal, type Overview, type RunEntry } from "../../monitor/entry.ts";
import type { Explanation } from "../../actions/explain.ts";
import type { Machine } from "../../monitor/machine.ts";
import type { Look } from "../theme/look.ts";
import type { Change } from "./feed.ts";
import { groupRuns, isSelectable, lineKey, type ListLine } from "./groups.ts";
import type { RunLook } from "./run-looks.ts";

const HISTORY_SHOWN = 10;

export interface Settings {
  look: Look;
  runLook?: RunLook;
  /** What the user should know about how the watcher was set up, such as an invalid theme. */
  notices?: readonly string[];
  home: string | null;
  /** The folders or machines being watched, for the title. */
  places: readonly string[];
  /** A board's machines, in the order of its file. */
  machines?: readonly Machine[];
}

/** A page of text that lies over the list or a run until it is closed. */
export type Overlay =
  | { kind: "help"; scroll: number }
  | { kind: "explanation"; scroll: number; key: string; explanation: Explanation | "pending" | "gone" }
  /** `screen` is the last that could be read, and `problem` why there is no newer one. */
  | { kind: "screen"; scroll: number; key: string; screen: string | null; problem: string | null };

/** All that the watcher shows, apart from the inside of an open run. */
export interface Model extends Settings {
  now: number;
  /** Null until the first poll. */
  overview: Overview | null;
  feed: readonly Change[];
  rows: readonly ListLine[];
  /** Whether a board is grouped by machine, or one list by urgency. */
  grouped: boolean;
  /** Whether past runs have given up their rows, so that a later machine's alarm is on the screen. */
  crowded: boolean;
  /** How many past runs have no row. */
  hidden: number;
  /** The selected row. */
  cursor: number;
  hasHadKey: boolean;
  /** The first row on screen. */
  top: number;
  showsAll: boolean;
  filter: string;
  /** Whether keys go to the filter. */
  typing: boolean;
  /** The key of the run whose view is open. */
  opened: string | null;
  overlay: Overlay | null;
  /** The latest keys, as many as the hyperspace egg needs. */
  lastKeys: readonly string[];
  hyperspaceUntil: number;
}

export function initialModel(settings: Settings, now: number): Model {
  const list = { rows: [], hidden: 0, cursor: 0, top: 0, showsAll: false, grouped: true, filter: "", typing: false };
  return {
    ...settings,
    ...list,
    now,
    crowded: false,
    hasHadKey: false,
    overview: null,
    feed: [],
    opened: null,
    overlay: null,
    lastKeys: [],
    hyperspaceUntil: 0,
  };
}

export function selected({ rows, cursor }: Model): RunEntry | null {
  return rows[cursor]?.entry ?? null;
}

export function entryFor({ overview }: Model, key: string): RunEntry | null {
  const isIt = (entry: RunEntry): boolean => entry.key === key;
  return overview?.current.find(isIt) ?? overview?.history.find(isIt) ?? null;
}

/** Works the rows out again. The selection stays on its run, wherever that has moved. */
export function withRows(model: Model): Model {
  if (!model.overview) return model;
  const { current, history } = model.overview;
  const line = model.rows[model.cursor];
  const key = line && lineKey(line);
  const past = matching(history, model.filter);
  const shown = model.showsAll || model.filter !== ""
    ? past
    : latest(past, current.some((entry) => entry.key === key) ? undefined : key, model.crowded);
  const rows = groupRuns(
    [...matching(current, model.filter), ...shown],
    model.overview,
    model.machines ?? [],
    model.grouped,
  );
  const found = rows.findIndex((row) => lineKey(row) === key);
  const cursor = selectableAt(rows, found >= 0 ? found : line ? model.cursor : openingRow(rows), 1);
  return { ...model, rows, cursor, hidden: past.length - shown.length + foldedTotal(model.overview, "runs") };
}

/** The first alarm, else the first run. */
function openingRow(rows: readonly ListLine[]): number {
  const alarm = rows.findIndex(({ entry }) => entry?.needsPerson);
  return alarm >= 0 ? alarm : rows.findIndex(({ entry }) => entry);
}

/** The row at `wanted`, held to the rows there are, or its neighbour when it is a heading. */
export function selectableAt(rows: readonly ListLine[], wanted: number, direction: 1 | -1): number {
  const at = Math.max(0, Math.min(wanted, rows.length - 1));
  return !rows[at] || isSelectable(rows[at]) ? at : at === 0 ? 1 : at + direction;
}

const latestCache = new WeakMap<readonly RunEntry[], RunEntry[]>();

/** The last few of each machine, and the selected run even when newer ones have pushed it out. */
function latest(history: readonly RunEntry[], selectedKey: string | undefined, crowded: boolean): readonly RunEntry[] {
  if (!latestCache.has(history)) {
    const byMachine = Map.groupBy(history, ({ machine }) => machine);
    const kept = new Set([...byMachine.values()].flatMap((entries) => entries.slice(0, HISTORY_SHOWN)));
    latestCache.set(history, history.filter((entry) => kept.has(entry)));
  }
  const few = crowded ? [] : latestCache.get(history)!;
  const held = selectedKey && history.find(({ key }) => key === selectedKey);
  return held && !few.includes(held) ? [...few, held] : few;
}

const lastMatch = new WeakMap<readonly RunEntry[], { filter: string; entries: RunEntry[] }>();

/** The entries in which every word of the filter appears. */
function matching(entries: readonly RunEntry[], filter: string): readonly RunEntry[] {
  if (filter === "") return entries;
  if (lastMatch.get(entries)?.filter !== filter) {
    const words = filter.toLowerCase().split(" ");
    const found = entries.filter(({ kind, id, name, health, machine, state }) => {
      const about = [state?.project.name, state?.project.branch, state?.agent, state?.model, state?.task];
      const text = [id, name, health, machine.name, ...about].join(" ").toLowerCase();
      // A machine that does not answer may hold runs that match.
      return kind === "no signal" || words.every((word) => text.includes(word));
    });
    lastMatch.set(entries, { filter, entries: found });
  }
  return lastMatch.get(entries)!.entries;
}
