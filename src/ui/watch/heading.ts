// All runs in numbers: the top of the screen, and the window's title.

import { type Health, HEALTHS } from "../../model/health/health.ts";
import { foldedTotal, isMachineRow, isOver, type Overview, type RunEntry } from "../../monitor/entry.ts";
import { type DrawContext, separated } from "../cards/layout.ts";
import { healthStyle } from "../cards/health-style.ts";
import { formatCost, formatTokens, tildePath } from "../../base/text/units.ts";
import { displayWidth, fitLineEnd, padEnd, sliceColumns } from "../../base/text/width.ts";
import { titleEgg } from "../theme/easter-eggs.ts";
import type { Look, Paint } from "../theme/look.ts";
import { healthWording, type TableContext } from "./columns.ts";

interface Tally {
  healths: Map<Health, number>;
  open: number;
  ended: number;
  tokens: number;
  dollars: number;
}

/** Caches the tally of each list, since history is long and keeps its identity. */
const tallies = new WeakMap<readonly RunEntry[], Tally>();

function tally(entries: readonly RunEntry[]): Tally {
  if (tallies.has(entries)) return tallies.get(entries)!;
  const sum: Tally = { healths: new Map(), open: 0, ended: 0, tokens: 0, dollars: 0 };
  for (const entry of entries) {
    const { kind, health, open, state } = entry;
    if (isMachineRow(entry)) continue;
    sum.healths.set(health, (sum.healths.get(health) ?? 0) + 1);
    if (kind !== "run") continue;
    sum.open += Number(open);
    sum.ended += Number(isOver(entry));
    sum.tokens += state?.counts.tokens ?? 0;
    sum.dollars += state?.usage?.cost_usd ?? 0;
  }
  tallies.set(entries, sum);
  return sum;
}

/** Counts the runs of each health, the most urgent first. Past alarms count as "older", so as not to alarm again. */
function counts(
  overview: Overview,
  look: Look,
  wording: "plain" | "brief" | "full",
): { mark: string; text: string; paint: Paint }[] {
  const { current, history } = overview;
  let older = history.length + foldedTotal(overview, "runs");
  const phrases = HEALTHS.flatMap((health) => {
    const past = health === "done" || health === "cancelled"
      ? (tally(history).healths.get(health) ?? 0) + foldedTotal(overview, health)
      : 0;
    const count = past + (tally(current).healths.get(health) ?? 0);
    older -= past;
    const { mark, [wording]: word, paint } = healthStyle(health, look);
    const silent = health === "offline" ? current.filter(({ kind }) => kind === "no signal").length : 0;
    return [
      ...silent === 0 ? [] : [{ mark, text: `${silent} no signal`, paint }],
      ...count === 0 ? [] : [{ mark, text: `${count} ${word}`, paint }],
    ];
  });
  return older === 0 ? phrases : [...phrases, { mark: look.marks.idle, text: `${older} older`, paint: look.paint.dim }];
}

export function windowTitle(overview: Overview, look: Look): string {
  return separated(look, counts(overview, look, "plain").map(({ text }) => text).join(", "), look.words.fleet_title);
}

/** The title row, then the count of each health. `places` are the folders or machines being watched. */
export function heading(
  overview: Overview,
  places: readonly string[],
  context: TableContext,
  tableWidth: number = context.width,
): string[] {
  const title = titleRow(overview, places, context);
  return [title, ...countRows(counts(overview, context.look, healthWording(tableWidth)), context)];
}

function countRows(all: ReturnType<typeof counts>, context: DrawContext): string[] {
  const rows: string[] = [];
  const gap = context.width < 60 ? "  " : "   ";
  for (const { mark, text, paint } of all) {
    const phrase = paint(`${mark} ${text}`);
    const joined = rows.at(-1) + gap + phrase;
    if (rows.length > 0 && displayWidth(joined) <= context.width) rows[rows.length - 1] = joined;
    else rows.push(sliceColumns(phrase, context.width));
  }
  return rows;
}

function titleRow(overview: Overview, places: readonly string[], { look, width, home, now }: TableContext): string {
  const { dim, title } = look.paint;
  const total = (field: Exclude<keyof Tally, "healths">): number =>
    tally(overview.current)[field] + tally(overview.history)[field] +
    (field === "open" ? 0 : foldedTotal(overview, field === "ended" ? "runs" : field));
  const dollars = total("dollars") > 0 ? formatCost(total("dollars")) : "";
  const tokens = total("tokens") > 0 ? `${formatTokens(total("tokens"))} tokens` : "";
  const named = (look.decor ? look.paint.accent : title)(look.words.fleet_title);
  const counted = `${named}  ${separated(look, `${total("open")} open`, `${total("ended")} ended`)}`
    .trimStart();
  const egg = look.decor && titleEgg(overview.current, overview.history, now, look);
  const left =
    [...egg ? [`${counted}  ${look.paint.egg(egg)}`] : [], counted].find((text) => displayWidth(text) <= width) ??
      sliceColumns(named, width);
  const free = width - displayWidth(left) - 2;
  const spent = [separated(look, tokens, dollars), dollars || tokens].find((text) => displayWidth(text) <= free) ?? "";
  const room = free - displayWidth(spent) - 2;
  const where = places.map((place) => tildePath(place, home)).join(", ");
  const middle = room < 12 ? "" : `  ${dim(fitLineEnd(where, room, look.marks.ellipsis))}`;
  return (padEnd(left + middle, width - displayWidth(spent)) + spent).trimEnd();
}
