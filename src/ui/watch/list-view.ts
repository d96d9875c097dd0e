import { compactionsPhrase, contextPhrase } from "../cards/run-phrases.ts";
import { diffHints } from "./diff/hints.ts";
import { entryAssurance, isMachineRow } from "../../monitor/entry.ts";
import { healthStyle } from "../cards/health-style.ts";
import { cleanLine, separated, spaced, wrapIndented } from "../cards/layout.ts";
import { formatCost, formatTokens, plural } from "../../base/text/units.ts";
import {
  displayWidth,
  fitLineEnd,
  padEnd,
  padStart,
  sliceColumns,
  truncateColumns,
  wrap,
} from "../../base/text/width.ts";
import { type Hint, hintRow, padRows, ruleRow } from "./screen-rows.ts";
import { layOutTable, reasonWithin, type TablePlan } from "./table-layout.ts";
import { nowPaint } from "./columns.ts";
import { groupHeading, isSelectable, runRows } from "./groups.ts";
import { heading } from "./heading.ts";
import { folderName, formatAge, shortLabel } from "./labels.ts";
import { nowText } from "./now-text.ts";
import { type Model, selected } from "./model.ts";
import { listBackground, withEgg } from "./decorations.ts";
import { answerHints, interactiveHints, mergeHints, stopHints } from "./steer/hints.ts";

/** Below this width a run's NOW text goes on a second line. */
const TABLE_WIDTH = 60;
/** Columns are fitted to this many rows from the top as well as those on screen, so scrolling seldom moves them. */
const SAMPLE_ROWS = 60;
const CALLSIGNS_WIDTH = 70;
/** From this width the task comes before the lesser figures. */
const TASKS_WIDTH = 140;
const LEAST_FEED = 2;
const MOST_FEED = 8;

/** How the height is shared out. */
interface Regions {
  top: string[];
  hasHeadings: boolean;
  linesPerRun: 1 | 2;
  body: number;
  feed: number;
  detail: number;
}

function divideHeight(model: Model, width: number, height: number): Regions {
  const { look, home, overview, places, rows, now } = model;
  const title = heading(
    overview ?? { current: [], history: [] },
    places,
    { look, home, width, now },
    width - marginFor(width),
  );
  const notices = (model.notices ?? []).flatMap((notice) => wrap(cleanLine(notice), width)).map(look.paint.warn);
  const above = height < 12 ? title.slice(0, 2).slice(-1) : [
    ...title.slice(0, Math.floor(height / 3)),
    ...notices.slice(0, Math.floor(height / 4)),
    ...height < 16 ? [] : listBackground(model, width),
  ];
  const top = height < 6 ? [] : [...above, ruleRow(look, width, scrolledMachine(model))];
  const hasHeadings = width >= TABLE_WIDTH && height >= 10 && rows.some(({ entry }) => entry);
  const linesPerRun = width < TABLE_WIDTH && height >= 12 ? 2 : 1;
  const usual = height >= 18 && width >= TABLE_WIDTH && rows.length > 0 ? 2 : 0;
  const detail = Math.max(usual, Math.min(silenceRows(model, width).length, Math.floor(height / 4)));
  const room = Math.max(1, height - top.length - Number(hasHeadings) - detail - 2);
  const spare = Math.max(LEAST_FEED, room - rows.length * linesPerRun - 2);
  const feed = height < 16 ? 0 : Math.min(model.feed.length, MOST_FEED, spare);
  return { top, hasHeadings, linesPerRun, detail, feed, body: room - (feed > 0 ? feed + 1 : 0) };
}

/** The machine whose heading has scrolled off the top. */
function scrolledMachine({ grouped, rows, top }: Model): string {
  return grouped && top > 0 ? cleanLine(rows[top]?.entry?.machine.name) : "";
}

/** How many runs are on screen at once. */
export function listCapacity(model: Model, width: number, height: number): number {
  return countVisible(divideHeight(model, width, height));
}

function countVisible({ body, linesPerRun }: Regions): number {
  return Math.max(1, Math.floor(body / linesPerRun));
}

export function listView(model: Model, width: number, height: number): string[] {
  const regions = divideHeight(model, width, height);
  const body = model.rows.length > 0 ? tableRows(model, regions, width) : emptyRows(model, width);
  return [
    ...regions.top,
    ...padRows(body, regions.body + Number(regions.hasHeadings)),
    ...feedRows(model, regions.feed, width),
    ruleRow(model.look, width, "", position(model, countVisible(regions))),
    ...padRows(detailRows(model, width), regions.detail),
    footer(model, width),
  ].slice(0, height).map((row) => sliceColumns(row, width));
}

function marginFor(width: number): number {
  return width < 30 ? 1 : 2;
}

/** `request` is the width of the longest thing that a blocked run asks. */
function planFor(width: number, grouped: boolean, request: number): TablePlan {
  const first = grouped ? ["since"] as const : ["since", "machine"] as const;
  if (width < TABLE_WIDTH) {
    return {
      always: ["state"],
      wanted: [...first, "elapsed"],
      fill: "label",
      fillLeast: width < 30 ? 6 : 13,
    };
  }
  return {
    always: ["state"],
    wanted: [
      ...first,
      "project",
      "name",
      ...width < CALLSIGNS_WIDTH ? [] : ["ship"] as const,
      ...["elapsed", "plan"] as const,
      ...width < TASKS_WIDTH
        ? ["gauge", "cost", "tokens", "agent", "task"] as const
        : ["task", "gauge", "cost", "tokens", "agent"] as const,
      "id",
    ],
    fill: "now",
    fillLeast: Math.floor(width * (width < TASKS_WIDTH ? 0.28 : 0.24)),
    fillWanted: { width: Math.min(request, Math.floor(width / 2)), after: "name" },
  };
}

function tableRows(model: Model, regions: Regions, width: number): string[] {
  const { look, now, rows, top, cursor } = model;
  const visible = rows.slice(top, top + countVisible(regions));
  const margin = marginFor(width);
  const sample = runRows([...new Set([...rows.slice(0, SAMPLE_ROWS), ...visible])]);
  const requests = sample.map(({ entry }) => entry.health === "blocked" ? displayWidth(nowText(entry, now, look)) : 0);
  const table = layOutTable(sample, planFor(width, model.grouped, Math.max(0, ...requests)), {
    ...model,
    width: width - margin,
  });
  const lines = visible.flatMap((row, at) => {
    const isSelected = top + at === cursor;
    const gutter = padEnd(isSelected ? look.paint.accent(look.capabilities.unicode ? "▌" : "*") : "", margin);
    if (!row.entry) {
      const lead = isSelected ? gutter : look.paint.dim(padEnd(look.marks.rule.repeat(margin - 1), margin));
      return [...regions.linesPerRun === 2 ? [""] : [], lead + groupHeading(row, look, width - margin)];
    }
    const first = gutter + table.line(row, isSelected ? look.paint.accent : undefined);
    if (regions.linesPerRun === 1) return [first];
    const paint = row.entry.needsPerson ? nowPaint(row.entry, look) : look.paint.dim;
    const doing = reasonWithin(row.entry, width - margin - 2, model);
    return [first, `${gutter}  ${withEgg(paint(doing), width - margin - 2, row.entry, now, look)}`];
  });
  return regions.hasHeadings ? [" ".repeat(margin) + table.headings, ...lines] : lines;
}

function emptyRows({ overview, filter, look }: Model, width: number): string[] {
  const { dim, accent, title } = look.paint;
  const say = (text: string, paint = dim): string[] => wrapIndented(text, 2, Math.max(1, width - 2), paint);
  if (!overview) return ["", ...say(`Reading the records${look.marks.ellipsis}`)];
  if (filter !== "") return ["", ...say(`No run matches "${filter}".`, title), ...say("Esc clears the filter.")];
  return [
    "",
    ...say("No runs yet.", title),
    "",
    ...say("Start one in another terminal, and it will appear here:"),
    ...say('agent-stream run --agent claude "your task"', accent),
    "",
    ...say("Or try the demo, which needs no agent:"),
    ...say("agent-stream run --agent demo", accent),
  ];
}

function feedRows({ feed, look, now }: Model, count: number, width: number): string[] {
  if (count === 0) return [];
  const { dim } = look.paint;
  const changes = feed.slice(0, count).map((change) => ({
    ...change,
    ...healthStyle(change.entry.health, look, entryAssurance(change.entry)),
    ...change.entry.kind === "no signal" ? { brief: "no signal" } : {},
    label: truncateColumns(shortLabel(change.entry), Math.max(22, Math.floor(width / 4)), look.marks.ellipsis),
  }));
  const widest = (field: "brief" | "label"): number => Math.max(...changes.map((each) => displayWidth(each[field])));
  const lines = changes.map(({ at, entry, from, mark, brief, paint, label }) => {
    const when = width < TABLE_WIDTH ? padStart(formatAge(at, now), 3) : padStart(`${formatAge(at, now)} ago`, 9);
    const was = isMachineRow(entry) ? "" : from === null ? "new" : `was ${healthStyle(from, look).brief}`;
    const why = separated(
      look,
      isMachineRow(entry) ? "" : cleanLine(entry.machine.name),
      was,
      entry.health === "working" ? "" : entry.reason,
    );
    const lead = `${dim(when)} ${paint(`${mark} ${padEnd(brief, widest("brief"))}`)} `;
    const rest = width < TABLE_WIDTH ? label : `${padEnd(label, widest("label"))}  ${dim(why)}`;
    return truncateColumns(lead + rest, width, look.marks.ellipsis);
  });
  return [ruleRow(look, width, "changes"), ...lines];
}

/** All of why the selected machine does not answer, however narrow the screen. */
function silenceRows(model: Model, width: number): string[] {
  const entry = selected(model);
  return entry?.kind === "no signal" ? wrap(entry.reason, width).map(nowPaint(entry, model.look)) : [];
}

/** What the selected run's row may have had no room for. */
function detailRows(model: Model, width: number): string[] {
  const entry = selected(model);
  if (!entry || entry.kind === "no signal") return silenceRows(model, width);
  const { look } = model;
  const { state } = entry;
  const facts = separated(
    look,
    cleanLine(state?.agent),
    look.decor?.gauge && state?.todo_counts.total ? `plan ${state.todo_counts.done}/${state.todo_counts.total}` : "",
    state ? contextPhrase(state) : "",
    state ? compactionsPhrase(state) : "",
    state?.counts.tokens ? `${formatTokens(state.counts.tokens)} tokens` : "",
    state?.usage?.cost_usd ? formatCost(state.usage.cost_usd) : "",
  );
  const about = spaced(look.paint.accent(folderName(entry) || shortLabel(entry)), cleanLine(state?.task));
  const shownFacts = sliceColumns(facts, Math.floor(width / 2));
  const room = width - displayWidth(shownFacts);
  return [
    padEnd(truncateColumns(about, room - 2, look.marks.ellipsis), room) + look.paint.dim(shownFacts),
    withEgg(look.paint.dim(truncateColumns(entry.reason, width, look.marks.ellipsis)), width, entry, model.now, look),
  ];
}

function position({ rows, cursor, hidden, look }: Model, capacity: number): string {
  const place = rows.length > capacity
    ? `${rows.slice(0, cursor + 1).filter(isSelectable).length}/${rows.filter(isSelectable).length}`
    : "";
  return separated(look, place, hidden > 0 ? `${hidden} hidden` : "");
}

function footer(model: Model, width: number): string {
  const { look, typing, filter, rows, showsAll, machines, grouped } = model;
  const entry = selected(model);
  const { accent, dim } = look.paint;
  if (typing || filter !== "") {
    const caret = typing ? accent(look.capabilities.unicode ? "▏" : "_") : "";
    const text = fitLineEnd(filter, width - 3, look.marks.ellipsis) + (filter.endsWith(" ") ? " " : "");
    const steering = typing ? [] : [...answerHints(entry), ...interactiveHints(entry), ...stopHints(entry)];
    const keys = hintRow([...steering, ["enter", typing ? "keep" : "open"], ["esc", "clear"]], look, width);
    return `${accent("/")}${text}${caret}  ${
      dim(plural(runRows(rows).filter(({ entry }) => !isMachineRow(entry)).length, "match", "matches"))
    }  ${keys}`;
  }
  const onRuns: Hint[] = [
    ...answerHints(entry),
    ...entry?.kind === "run" ? [["enter", "open"] as const] : [],
    ...interactiveHints(entry),
    ...diffHints(entry),
    ...stopHints(entry),
    ...mergeHints(entry),
    ...machines?.length ? [["s", grouped ? "by urgency" : "by machine"] as const] : [],
    ["e", "explain"],
    ["/", "filter"],
    ["a", showsAll ? "latest" : "all"],
    ["j/k", "move"],
  ];
  return hintRow([...rows.length > 0 ? onRuns : [], ["?", "help"], ["q", "quit"]], look, width);
}
