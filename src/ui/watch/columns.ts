// The table of runs: what each column says, and which of them a width has room for.

import { entryAssurance, isMachineRow, type RunEntry, runHandle } from "../../monitor/entry.ts";
import { healthStyle } from "../cards/health-style.ts";
import { cleanLine, type DrawContext } from "../cards/layout.ts";
import { planLook } from "../cards/plan-gauge.ts";
import { liveElapsed } from "../../model/state/run-state.ts";
import { formatCost, formatTokens } from "../../base/text/units.ts";
import { displayWidth, fitLineEnd, truncateColumns } from "../../base/text/width.ts";
import { CALLSIGN_WIDTH, pickCallsign } from "../theme/callsign.ts";
import { gauge } from "../theme/gauge.ts";
import { type Look, type Paint, unpainted } from "../theme/look.ts";
import { agentLabel, folderName, formatAge, formatSpan, projectLabel, shortLabel } from "./labels.ts";
import type { RunRow } from "./run-tree.ts";
import { nowText } from "./now-text.ts";
import type { RunLook } from "./run-looks.ts";
import { healthMark, withEgg } from "./decorations.ts";
import { wasNeverStarted } from "../../model/queue.ts";

const GAUGE_WIDTH = 13;
/** From this width an alarm has room for the theme's word after its own. */
const BOTH_WORDS_WIDTH = 170;
/** Below this width every health goes by its plain word. */
const PLAIN_WORDS_WIDTH = 36;

/** Which of a health's words a table this wide uses, in its rows and in the counts above them. */
export function healthWording(width: number): "plain" | "brief" | "full" {
  return width < PLAIN_WORDS_WIDTH ? "plain" : width < BOTH_WORDS_WIDTH ? "brief" : "full";
}

export interface TableContext extends DrawContext {
  now: number;
  runLook?: RunLook;
}

interface Column {
  heading(look: Look): string;
  /** Clean. A column that is empty in every row is left out. */
  text(row: RunRow, context: TableContext): string;
  paint(entry: RunEntry, look: Look): Paint;
  /** The most it may take of a table this wide. */
  most?(width: number): number;
  /** Keeps a column of changing numbers from making its neighbours jump. */
  least?: number;
  /** The column whose place it takes. */
  replaces?: "plan";
  /** A text that counts as empty. */
  nothing?: string;
  right?: true;
  keepsEnd?: true;
}

const dim = (_: RunEntry, look: Look): Paint => look.paint.dim;
const plain = (entry: RunEntry, look: Look): Paint => entry.open || entry.needsPerson ? unpainted : look.paint.dim;
const strong = (entry: RunEntry, look: Look): Paint => entry.needsPerson ? look.paint.title : plain(entry, look);

/** Picks the colour of a row's health. An old failure is dim, since it is no longer an alarm. */
function healthPaint(entry: RunEntry, look: Look): Paint {
  const isOld = !entry.open && !entry.needsPerson && entry.health !== "done" && entry.health !== "unknown";
  return isOld ? look.paint.dim : healthStyle(entry.health, look, entryAssurance(entry)).paint;
}

/** Names the state of a machine's own row. Silence is an alarm, so it keeps its plain name. */
function machineWord({ kind }: RunEntry, { words: { states } }: Look, width: number): string {
  if (kind === "dialing") return width >= PLAIN_WORDS_WIDTH && states.dialing || kind;
  const themed = states.no_signal;
  return width >= BOTH_WORDS_WIDTH && themed && themed !== kind ? `${kind} (${themed})` : kind;
}

export function nowPaint(entry: RunEntry, look: Look): Paint {
  return entry.needsPerson || entryAssurance(entry) === "doubted" ? healthPaint(entry, look) : plain(entry, look);
}

/** In the order they are shown. */
const COLUMNS = {
  machine: {
    heading: ({ words }) => words.columns.machine,
    text: ({ entry }) => cleanLine(entry.machine.name),
    paint: (_, look) => look.paint.accent,
    most: (width) => Math.max(7, Math.floor(width / 6)),
  },
  ship: {
    heading: ({ words }) => words.columns.ship,
    text({ entry }, { look, runLook }): string {
      const callsign = entry.id === null ? null : pickCallsign(entry.id, runLook?.(entry) ?? look);
      return callsign?.paint(callsign.text) ?? "";
    },
    paint: () => unpainted,
    most: () => CALLSIGN_WIDTH,
  },
  state: {
    heading: ({ words }) => `  ${words.columns.state}`,
    text({ entry }, { look, now, width }): string {
      const word = healthStyle(entry.health, look, entryAssurance(entry))[healthWording(width)];
      return `${healthMark(entry, now, look)} ${isMachineRow(entry) ? machineWord(entry, look, width) : word}`;
    },
    paint: healthPaint,
    most: (width) => width < PLAIN_WORDS_WIDTH ? 13 : width < BOTH_WORDS_WIDTH ? 16 : 28,
  },
  since: {
    heading: () => "FOR",
    text: ({ entry }, { now }) => entry.needsPerson && entry.since !== null ? formatAge(entry.since, now) : "",
    paint: healthPaint,
    right: true,
  },
  /** The whole of what other commands take. */
  handle: {
    heading: () => "RUN",
    text: ({ entry }) => entry.kind === "run" ? cleanLine(runHandle(entry)) : cleanLine(entry.name),
    paint: plain,
  },
  /** Stands in for the name and the project on a narrow screen. */
  label: {
    heading: () => "RUN",
    text: ({ entry, depth }, { look }) => branch(depth, look) + shortLabel(entry),
    paint: strong,
  },
  name: {
    heading: () => "NAME",
    text: ({ entry }) => cleanLine(entry.name),
    paint: strong,
    most: (width) => width < 100 ? 12 : 20,
  },
  project: {
    heading: ({ words }) => words.columns.project,
    text: ({ entry, depth }, { look }) => branch(depth, look) + projectLabel(entry, look),
    paint: plain,
    most: (width) => width < 90 ? 16 : width < 160 ? 24 : 30,
  },
  task: {
    heading: () => "TASK",
    text: ({ entry }) => cleanLine(entry.state?.task),
    paint: plain,
    most: (width) => Math.max(20, Math.floor(width / 6)),
  },
  agent: {
    heading: ({ words }) => words.columns.agent,
    text: ({ entry }, { look }) => agentLabel(entry, look),
    paint: dim,
    most: (width) => width < 160 ? 16 : 26,
  },
  id: { heading: () => "ID", text: ({ entry }) => folderName(entry), paint: dim, most: () => 26, keepsEnd: true },
  plan: {
    heading: ({ words }) => words.columns.plan,
    text: ({ entry: { state } }) =>
      state?.todo_counts.total ? `${state.todo_counts.done}/${state.todo_counts.total}` : state ? "-" : "",
    paint: plain,
    most: () => 7,
    nothing: "-",
    right: true,
  },
  gauge: {
    heading: ({ words }) => words.columns.plan,
    text: ({ entry: { state, open, health } }, { look }) =>
      look.decor?.gauge && state?.todos.length
        ? gauge(state.todos.map(({ status }) => status), GAUGE_WIDTH, planLook({ open, health }, look), 1) ??
          `${state.todo_counts.done}/${state.todo_counts.total}`
        : "",
    paint: () => unpainted,
    least: GAUGE_WIDTH,
    most: () => GAUGE_WIDTH,
    replaces: "plan",
  },
  elapsed: {
    heading: ({ words }) => words.columns.elapsed,
    text({ entry }, { now }): string {
      // The clock of a crashed run stopped with its recorder.
      const until = entry.open ? now : entry.since ?? 0;
      return entry.state && !wasNeverStarted(entry.state)
        ? formatSpan(liveElapsed(entry.state, until - entry.clockOffset))
        : "";
    },
    paint: plain,
    least: 6,
    most: () => 9,
    right: true,
  },
  tokens: {
    heading: () => "TOKENS",
    text: ({ entry: { state } }) => state?.counts.tokens ? formatTokens(state.counts.tokens) : "",
    paint: dim,
    most: () => 7,
    right: true,
  },
  cost: {
    heading: () => "COST",
    text: ({ entry: { state } }) => state?.usage?.cost_usd ? formatCost(state.usage.cost_usd) : "",
    paint: dim,
    most: () => 9,
    right: true,
  },
  now: {
    heading: ({ words }) => words.columns.now,
    text: ({ entry }, { now, look }) => nowText(entry, now, look),
    paint: nowPaint,
  },
} satisfies Record<string, Column>;

export type ColumnName = keyof typeof COLUMNS;

export interface TablePlan {
  /** Shown whole, even if the row then overflows. */
  always: readonly ColumnName[];
  /** Added in this order while there is room. */
  wanted: readonly ColumnName[];
  /** Takes what is left, and is promised `fillLeast` before anything wanted. */
  fill: ColumnName;
  fillLeast: number;
  /** More for the fill, which the columns wanted after this one give way to. */
  fillWanted?: { width: number; after: ColumnName };
}

export interface Table {
  headings: string;
  /** `emphasis` replaces the paint of the names. */
  line(row: RunRow, emphasis?: Paint): string;
}

/** Fits the columns to the content of `sample`. */
export function layOutTable(sample: readonly RunRow[], plan: TablePlan, context: TableContext): Table {
  const { look, width } = context;
  const gap = width < 100 ? " " : "  ";
  const widths = new Map<ColumnName, number>();
  let room = width;
  let fillLeast = plan.fillLeast;
  for (const name of [...plan.always, ...plan.wanted]) {
    const column: Column = COLUMNS[name];
    const content = sample.reduce((most, row) => {
      const text = column.text(row, context);
      return text === column.nothing ? most : Math.max(most, measure(text));
    }, 0);
    const natural = Math.max(content, displayWidth(column.heading(look)), column.least ?? 0);
    const needed = Math.min(natural, column.most?.(width) ?? Infinity);
    const replaced = column.replaces && widths.get(column.replaces);
    const left = room - needed + (replaced ?? -gap.length);
    const fits = plan.always.includes(name) || left >= fillLeast;
    if (name === plan.fillWanted?.after) fillLeast = Math.max(fillLeast, plan.fillWanted.width);
    if (content === 0 || !fits) continue;
    if (column.replaces) widths.delete(column.replaces);
    widths.set(name, needed);
    room = left;
  }
  if (room >= 3) widths.set(plan.fill, room);
  const shown = (Object.keys(COLUMNS) as ColumnName[]).filter((name) => widths.has(name));
  // A machine's own row gives the rest of its width to the reason.
  const machineColumns = shown.filter((name) => ["machine", "ship", "state", "since"].includes(name));
  const cells = (content: (column: Column, name: ColumnName) => [string, Paint], entry?: RunEntry): string =>
    (entry && isMachineRow(entry) ? machineColumns : shown).map((name) => {
      const column: Column = COLUMNS[name];
      const [text, paint] = content(column, name);
      const room = widths.get(name)!;
      const shorten = column.keepsEnd ? fitLineEnd : truncateColumns;
      const fitted = measure(text) <= room ? text : shorten(text, room, look.marks.ellipsis);
      if (name === "now" && entry) return withEgg(paint(fitted), room, entry, context.now, look);
      const padding = " ".repeat(Math.max(0, room - measure(fitted)));
      return column.right ? padding + paint(fitted) : paint(fitted) + padding;
    }).join(gap);
  return {
    headings: cells((column) => [column.heading(look), look.paint.dim]).trimEnd(),
    line(row, emphasis): string {
      const { entry } = row;
      const line = cells((column, name) => [
        column.text(row, context),
        emphasis && ["label", "name", "project"].includes(name) ? emphasis : column.paint(entry, look),
      ], entry);
      if (!isMachineRow(entry) || plan.fill !== "now") return line.trimEnd();
      const why = reasonWithin(entry, width - measure(line) - gap.length, context);
      return line + gap + nowPaint(entry, look)(why);
    },
  };
}

/** A row's NOW text. Of a machine's silence it keeps the end, where ssh says what went wrong. */
export function reasonWithin(entry: RunEntry, room: number, { look, now }: Pick<TableContext, "look" | "now">): string {
  const shorten = entry.kind === "no signal" ? fitLineEnd : truncateColumns;
  return shorten(nowText(entry, now, look), room, look.marks.ellipsis);
}

const MOST_MEASURED = 2000;
const measured = new Map<string, number>();

/** `displayWidth` with a cache, since nearly every cell of a frame was in the last one too. */
function measure(text: string): number {
  if (measured.size > MOST_MEASURED) measured.clear();
  if (!measured.has(text)) measured.set(text, displayWidth(text));
  return measured.get(text)!;
}

function branch(depth: number, look: Look): string {
  return depth === 0 ? "" : "  ".repeat(depth - 1) + (look.capabilities.unicode ? "└ " : "`- ");
}
