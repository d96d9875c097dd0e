// The report of many runs, fitted to one screen.

import { plural } from "../../base/text/units.ts";
import { displayWidth, fitLine, padEnd, wrap } from "../../base/text/width.ts";
import type { Report, ReportRun } from "../../model/report.ts";
import type { Look, Paint } from "../theme/look.ts";
import { healthStyle } from "./health-style.ts";
import { type DrawContext, flow, hangLines } from "./layout.ts";
import * as words from "./report-outline.ts";

const INDENT = "    ";
const LABEL_WIDTH = 8;

export interface ScreenOptions {
  /** Infinity shows everything. */
  height: number;
  /** The command that shows everything. */
  showAll: string;
}

/** How much is told of each group. */
interface Fit {
  isGrouped: boolean;
  /** The most rows for its words. */
  rows: number;
  isSpaced: boolean;
}

const WHOLE: Fit = { isGrouped: false, rows: Infinity, isSpaced: true };
/** From the most generous on. If the last does not fit, groups are left out. */
const FITS: Fit[] = [
  { isGrouped: false, rows: 3, isSpaced: true },
  { isGrouped: true, rows: 3, isSpaced: true },
  { isGrouped: true, rows: 2, isSpaced: false },
  { isGrouped: true, rows: 1, isSpaced: false },
];

/** Only a command can be wider than the context, so that it can be copied whole. */
export function reportRows(report: Report, { height, showAll }: ScreenOptions, context: DrawContext): string[] {
  const heightOf = (rows: string[]): number =>
    rows.reduce((sum, row) => sum + Math.max(1, Math.ceil(displayWidth(row) / context.width)), 0);
  const draw = (sections: words.OutlineSection[], fit: Fit, shown: number[]): string[] => {
    const left = new Set(sections.flatMap(({ groups }, at) => groups.slice(shown[at]).flatMap(({ runs }) => runs)));
    const blocks = [
      topRows(report, context),
      ...sections.map((section, at) => sectionRows(section, shown[at]!, fit, report, context)),
      [
        ...totalRows(report, context),
        ...left.size === 0 ? [] : labelled("More", `${plural(left.size, "run")} not shown`, showAll, context),
      ],
    ];
    return blocks.flatMap((rows, at) => fit.isSpaced && at > 0 && rows.length > 0 ? ["", ...rows] : rows);
  };
  for (const fit of height === Infinity ? [WHOLE] : FITS) {
    const sections = words.outline(report, fit.isGrouped);
    const counts = sections.map(({ groups }) => groups.length);
    if (counts.some((count) => count > height)) continue;
    const rows = draw(sections, fit, counts);
    if (heightOf(rows) <= height) return rows;
  }
  const [sections, fit] = [words.outline(report, true), FITS.at(-1)!];
  let shown = sections.map(({ key, groups }, at) => key === "changed" ? groups.length : Number(at === 0));
  // Each section gets its turn, and what needs a person gets two.
  const turns = [...sections.keys()].flatMap((at) => sections[at]!.key === "needs_you" ? [at, at] : [at]);
  for (let round = 0; round < height; round++) {
    for (const at of round === 0 ? [...sections.keys()].slice(1) : turns) {
      if (shown[at]! >= sections[at]!.groups.length) continue;
      const more = shown.with(at, shown[at]! + 1);
      if (heightOf(draw(sections, fit, more)) <= height) shown = more;
    }
  }
  return draw(sections, fit, shown);
}

function topRows(report: Report, context: DrawContext): string[] {
  const { title, dim, ok } = context.look.paint;
  const phrases = [
    { text: words.headline(report), paint: title },
    { text: words.restPhrase(report), paint: dim },
  ];
  const calm = words.calmPhrase(report);
  return [...flow(phrases, 2, context), ...calm === null ? [] : [(report.runs.length > 0 ? ok : dim)(calm)]];
}

function sectionRows(
  section: words.OutlineSection,
  shown: number,
  fit: Fit,
  report: Report,
  context: DrawContext,
): string[] {
  const { look: { paint, marks }, width } = context;
  if (section.key === "changed" && fit.rows === 1) return changedRows(section, report, context);
  const left = section.groups.slice(shown).flatMap(({ runs }) => runs);
  const tally = [...Map.groupBy(left, words.statusWord)].map(([status, same]) => `${same.length} ${status}`).join(", ");
  const heading = `${section.title} (${section.runs.length})`;
  const note = left.length === 0 ? "" : `not shown: ${tally}`;
  return [
    `${paint.title(heading)}  ${paint.dim(fitLine(note, width - heading.length - 2, marks.ellipsis))}`.trimEnd(),
    ...section.groups.slice(0, shown).flatMap((group) =>
      groupRows(group, section.key === "changed", fit, report, context)
    ),
  ];
}

/** All projects on one row. */
function changedRows({ runs, groups }: words.OutlineSection, report: Report, { look, width }: DrawContext): string[] {
  const each = groups.map(({ runs: [first], cause }) =>
    [first!.project, cause.replace(/: .*/, "")].filter(Boolean).join(" ")
  );
  const text = `${plural(runs.length, "run")}, ${groups.length === 1 ? groups[0]!.cause : each.join(", ")}`;
  const command = groups.length === 1 ? groups[0]!.next[0] : words.searchCommand(null, report);
  return [
    padEnd(look.paint.title("Changed"), LABEL_WIDTH) + fitLine(text, width - LABEL_WIDTH, look.marks.ellipsis),
    ...command ? [INDENT + look.paint.accent(command)] : [],
  ];
}

function groupRows(
  group: words.ReportGroup,
  isChange: boolean,
  fit: Fit,
  report: Report,
  context: DrawContext,
): string[] {
  const { look, width } = context;
  const { runs, status, next } = group;
  const first = runs[0]!;
  const { mark, paint } = isChange ? { mark: look.marks.tool, paint: look.paint.dim } : statusStyle(first, look);
  const isTimed = !isChange && runs.length === 1 && first.open && first.run !== null && first.since !== null;
  const age = isTimed ? ` ${formatAge(Date.parse(report.generated_at) - Date.parse(first.since!))}` : "";
  const lead = `${mark} ${runs.length > 1 ? `${runs.length} ` : ""}${status}${age}`;
  const cause = group.cause.replaceAll("·", look.marks.separator);
  const room = width - displayWidth(lead) - 6;
  const roomForNames = fit.rows === 1
    ? Math.max(room / 4, room - displayWidth(cause))
    : fit.rows > 3
    ? room
    : room * 0.6;
  const names = isChange && runs.length > 1 && first.project
    ? fitLine(first.project, Math.floor(roomForNames), look.marks.ellipsis)
    : listNames(runs, Math.floor(roomForNames), look);
  const start = `  ${paint(lead)}  ${look.paint.title(names)}`;
  // Nobody is invited to allow what they cannot read.
  const most = next[0]?.startsWith("agent-stream answer ") ? Infinity : fit.rows;
  const commands = fit === WHOLE ? next : words.firstCommands(group);
  const rows = runOn(start, cause, most, context);
  const painted = commands.map(look.paint.accent);
  // Without colour, nothing else would show where the agent's words end.
  const joined = `${rows.at(-1)}  ${look.paint.dim(look.marks.side)} ${painted[0]}`;
  if (!fit.isSpaced && painted.length === 1 && displayWidth(joined) <= width) return rows.with(-1, joined);
  return [...rows, ...painted.map((command) => INDENT + command)];
}

/** Puts `text` after `start`, and goes on beneath it for up to `most` rows in all. */
function runOn(start: string, text: string, most: number, { look, width }: DrawContext): string[] {
  const { ellipsis } = look.marks;
  const [room, below] = [width - displayWidth(start) - 2, width - INDENT.length];
  if (most === 1 || displayWidth(text) <= room) {
    return [`${start}  ${fitLine(text, Math.max(0, room), ellipsis)}`.trimEnd()];
  }
  const fitsBelow = most > 2 || displayWidth(text) <= below || room < 12;
  const head = fitsBelow ? "" : wrap(text, room)[0]!;
  const rest = wrap(text.slice(head.length), below);
  const kept = rest.length < most
    ? rest
    : [...rest.slice(0, most - 2), fitLine(rest.slice(most - 2).join(" "), below, ellipsis)];
  return [`${start}  ${head}`.trimEnd(), ...kept.map((row) => INDENT + row)];
}

/** As many names as there is room for. */
function listNames(runs: readonly ReportRun[], room: number, { marks }: Look): string {
  const names = runs.toSorted((a, b) => Number(a.name === null) - Number(b.name === null)).slice(0, 20).map(
    words.fullName,
  );
  for (let count = names.length; count > 0; count--) {
    const text = names.slice(0, count).join(", ") + (count < runs.length ? ` +${runs.length - count}` : "");
    if (displayWidth(text) <= room) return text;
  }
  const more = runs.length > 1 ? ` +${runs.length - 1}` : "";
  return fitLine(names[0]!, Math.max(6, room - more.length), marks.ellipsis) + more;
}

/** A success that is only claimed gets neither the tick nor the colour of one that was checked. */
export function statusStyle(run: ReportRun, look: Look): { mark: string; paint: Paint } {
  if (run.disposition === "not-merged") return { mark: look.marks.warn, paint: look.paint.warn };
  if (run.assurance === "claimed" && !run.disposition) return { mark: look.marks.pending, paint: String };
  return healthStyle(run.health, look, run.assurance);
}

function totalRows(report: Report, context: DrawContext): string[] {
  const { older_unmerged: older, runs } = report;
  return [
    ...runs.length === 0 ? [] : [
      ...labelled("Cost", words.costPhrase(report), report.cost.next, context),
      ...labelled("Waited", words.waitedPhrase(report), report.waited.next, context),
    ],
    ...report.edits_unknown > 0 ? labelled("Unread", words.unreadPhrase(report), null, context) : [],
    ...older ? labelled("Earlier", words.olderPhrase(older.runs), older.next, context) : [],
  ];
}

function labelled(
  label: string,
  text: string,
  command: string | null,
  { look: { paint }, width }: DrawContext,
): string[] {
  const rows = hangLines(padEnd(paint.title(label), LABEL_WIDTH), wrap(text, width - LABEL_WIDTH));
  if (command === null) return rows;
  const joined = `${rows.at(-1)}  ${paint.accent(command)}`;
  return displayWidth(joined) <= width ? rows.with(-1, joined) : [...rows, INDENT + paint.accent(command)];
}

/** `42s`, `3m`, `5h`, `2d`. */
export function formatAge(ms: number): string {
  const [size, unit] = ([[86_400_000, "d"], [3_600_000, "h"], [60_000, "m"]] as const).find(([size]) => ms >= size) ??
    [1000, "s"];
  return `${Math.max(0, Math.floor(ms / size))}${unit}`;
}
