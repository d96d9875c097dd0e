import { assuranceStyle } from "../../cards/assurance-style.ts";
import { entryAssurance } from "../../../monitor/entry.ts";
import { cleanLine, dimSeparator, type DrawContext, separated, spaced } from "../../cards/layout.ts";
import { healthStyle } from "../../cards/health-style.ts";
import { planLook } from "../../cards/plan-gauge.ts";
import { compactionsPhrase, contextPhrase, planPhrase } from "../../cards/run-phrases.ts";
import type { RunState } from "../../../model/state/run-state.ts";
import { formatCost, formatDuration, plural, tokenPhrase } from "../../../base/text/units.ts";
import { displayWidth, fitLine, truncateColumns, wrap } from "../../../base/text/width.ts";
import { hashText, pickCallsign } from "../../theme/callsign.ts";
import { gauge } from "../../theme/gauge.ts";
import type { Look } from "../../theme/look.ts";
import { FRAME_MS, healthMark } from "../decorations.ts";
import { alignEnds, joinFitting } from "../screen-rows.ts";
import { isUnderWay, runElapsed, type ViewedRun } from "./viewed-run.ts";
import { backgroundLevel, backgroundRow } from "../../theme/background.ts";
import { describeConversation } from "../../../model/state/resume.ts";

const GONE = "The record is gone. This is what had been read of it.";
const GAUGE_WIDTH = 24;
/** The columns that a gauge leaves for the counts, since it must not push out the errors. */
const BESIDE_GAUGE = 46;
/** From this height on, the task and the reason may take more than a row each. */
const ROOMY_HEIGHT = 20;

/** Who the run is and how it is doing. The rows that matter most come first. */
export function headerRows(subject: ViewedRun, height: number, now: number, context: DrawContext): string[] {
  const { state } = subject.entry;
  const roomy = height >= ROOMY_HEIGHT;
  return [
    titleRow(subject, now, context),
    ...reasonRows(subject, roomy ? 3 : 1, context),
    ...paragraph(state?.task ?? "", roomy ? 2 : 1, context),
    ...state ? figureRows(state, planLook(subject.entry, context.look), roomy, context) : [],
    ...paragraph((state && describeConversation(state)) ?? "", 1, context).map(context.look.paint.dim),
  ];
}

function titleRow({ entry, gone }: ViewedRun, now: number, context: DrawContext): string {
  const { look, width } = context;
  const { dim, title } = look.paint;
  const { state } = entry;
  const callsign = pickCallsign(entry.id ?? "", look);
  const handle = [cleanLine(entry.machine.name), cleanLine(entry.name) || cleanLine(entry.id)].filter(Boolean).join(
    ":",
  );
  const place = separated(look, cleanLine(state?.project.name), cleanLine(state?.project.branch));
  // A run with no name is known by its project sooner than by its id.
  const names = entry.name || place === "" ? [title(handle), place] : [title(place), dim(handle)];
  const lead = healthLabel({ entry, gone }, now, context);
  const elapsed = state ? formatDuration(runElapsed({ entry, gone }, state, now)) : "";
  const agent = cleanLine(state?.agent);
  const room = width - displayWidth(lead) - 2 - (width >= 36 ? elapsed.length + 2 : 0);
  const who = displayWidth(names[0]!) > room
    ? truncateColumns(names[0]!, room, look.marks.ellipsis)
    : joinFitting([names[0]!, callsign?.paint(callsign.text) ?? "", names[1]!], room, "  ");
  const workers = [spaced(agent, cleanLine(state?.model ?? state?.model_requested ?? state?.agent_name)), agent, ""];
  const rights = workers.map((worker) => joinFitting([dim(worker), elapsed], Infinity, dimSeparator(look)));
  return alignEnds(room > 3 ? `${lead}  ${who}` : lead, rights, context);
}

/** Draws the mark and the health. An alarm keeps its plain name, with the theme's word where there is room. */
function healthLabel({ entry, gone }: ViewedRun, now: number, { look, width }: DrawContext): string {
  if (gone) return look.paint.warn(`${look.marks.unknown} gone`);
  const { plain, brief, full, paint } = healthStyle(entry.health, look, entryAssurance(entry));
  const word = [full, brief].find((text) => displayWidth(text) <= width / 4) ??
    assuranceStyle(entryAssurance(entry), look)?.word ?? plain;
  return paint(`${healthMark(entry, now, look)} ${word}`);
}

function reasonRows({ entry, gone }: ViewedRun, most: number, context: DrawContext): string[] {
  if (gone) return paragraph(GONE, most, context).map(context.look.paint.warn);
  const assured = assuranceStyle(entryAssurance(entry), context.look);
  if (!entry.needsPerson && entry.health !== "unknown" && !assured) return [];
  return paragraph(entry.reason, most, context).map((assured ?? healthStyle(entry.health, context.look)).paint);
}

/** Untrusted text on at most `most` rows. */
function paragraph(text: string, most: number, { width, look: { marks } }: DrawContext): string[] {
  const rows = wrap(fitLine(text, width * (most + 1), marks.ellipsis), width);
  if (rows.length <= most) return rows;
  return [...rows.slice(0, most - 1), truncateColumns(rows.slice(most - 1).join(" "), width, marks.ellipsis)];
}

/** Draws the counts and the cost: on one row, or on a narrow screen with height to spare, one each. */
function figureRows(state: RunState, gaugeLook: Look, roomy: boolean, context: DrawContext): string[] {
  const { look, width } = context;
  const { dim, err } = look.paint;
  const { tools, errors, turns, tokens } = state.counts;
  const dollars = state.usage?.cost_usd;
  const statuses = state.todos.map(({ status }) => status);
  const drawn = gauge(statuses, Math.min(GAUGE_WIDTH, width - BESIDE_GAUGE), gaugeLook, 2);
  const plan = spaced(dim(planPhrase(state, look)), drawn ?? "");
  const faults = errors > 0 ? err(plural(errors, "error")) : "";
  const counts = [dim(plural(tools, "tool")), faults];
  const crowded = faults !== "" && displayWidth([plan, ...counts].join(" - ")) > width;
  const work = crowded ? [faults, plan] : [plan, ...counts];
  const spent = [
    dollars === undefined ? "" : formatCost(dollars),
    tokens === null ? "" : dim(tokenPhrase(tokens)),
    turns === null ? "" : dim(plural(turns, "turn")),
    dim(contextPhrase(state)),
    dim(compactionsPhrase(state)),
  ];
  const row = (parts: string[], room = width): string => joinFitting(parts, room, dimSeparator(look));
  const whole = row([...work, ...spent.toReversed()], Infinity);
  if (displayWidth(whole) <= width) return [whole];
  return roomy ? [row(work), row(spent)].filter(Boolean) : [row([...work, ...spent])];
}

/** The theme's background for one run; null when the look has none. */
export function runBackground(subject: ViewedRun, now: number, { look, width }: DrawContext): string | null {
  const { state, id, changed } = subject.entry;
  // A level that fades by the second is motion too.
  const age = look.decor?.motion && changed !== null ? now - changed : Infinity;
  const level = backgroundLevel(state, state ? runElapsed(subject, state, now) : 0, age, look);
  // Movement reads as life, so only a run that is under way has any.
  const frame = look.decor?.motion && isUnderWay(subject) ? Math.floor(now / FRAME_MS) : 0;
  return backgroundRow({ width, row: 0, seed: hashText(id ?? ""), frame, level }, look);
}
