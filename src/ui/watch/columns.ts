// The table of runs: what each column says.

import { entryAssurance, isMachineRow, type RunEntry, runHandle, shortHandle } from "../../monitor/entry.ts";
import { healthStyle } from "../cards/health-style.ts";
import { cleanLine, type DrawContext } from "../cards/layout.ts";
import { planLook } from "../cards/plan-gauge.ts";
import { liveElapsed } from "../../model/state/run-state.ts";
import { formatCost, formatTokens } from "../../base/text/units.ts";
import { CALLSIGN_WIDTH, pickCallsign } from "../theme/callsign.ts";
import { gauge } from "../theme/gauge.ts";
import { type Look, type Paint, unpainted } from "../theme/look.ts";
import {
  agentLabel,
  changedLabel,
  folderName,
  formatAge,
  formatSpan,
  projectLabel,
  runTitle,
  shortLabel,
} from "./labels.ts";
import type { RunRow } from "./run-tree.ts";
import { nowText } from "./now-text.ts";
import type { RunLook } from "./run-looks.ts";
import { healthMark } from "./decorations.ts";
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

export interface Column {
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
export const COLUMNS = {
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
  shortHandle: {
    heading: () => "RUN",
    text: ({ entry }) => entry.kind === "run" ? cleanLine(shortHandle(entry)) : "",
    paint: dim,
  },
  /** Its name, or else who does what. */
  title: {
    heading: () => "NAME",
    text: ({ entry, depth }, { look }) => branch(depth, look) + runTitle(entry),
    paint: strong,
    most: (width) => Math.max(12, Math.floor(width / 4.5)),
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
  projectName: {
    heading: ({ words }) => words.columns.project,
    text: ({ entry }) => cleanLine(entry.state?.project.name),
    paint: plain,
    most: () => 16,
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
  changes: { heading: () => "CHANGED", text: ({ entry }) => changedLabel(entry), paint: plain, most: () => 18 },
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

function branch(depth: number, look: Look): string {
  return depth === 0 ? "" : "  ".repeat(depth - 1) + (look.capabilities.unicode ? "└ " : "`- ");
}
