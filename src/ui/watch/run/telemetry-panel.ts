import { cleanLine, dimSeparator, type DrawContext, separated, spaced } from "../../cards/layout.ts";
import { outcomeStyle } from "../../cards/outcome-style.ts";
import { forecastSeconds } from "../../../model/state/progress.ts";
import type { RunState, Stage } from "../../../model/state/run-state.ts";
import { displayWidth, fitLine, truncateColumns } from "../../../base/text/width.ts";
import type { Look, Paint } from "../../theme/look.ts";
import { formatSpan } from "../labels.ts";
import { metricRows, sortMetrics } from "./metric-rows.ts";
import type { Panel } from "./stack-parts.ts";
import { joinFitting } from "../screen-rows.ts";
import { isUnderWay, runElapsed, type ViewedRun } from "./viewed-run.ts";

const MOST_METRICS = 4;
const AIRY_HEIGHT = 28;
const QUIET_S = 120;
const LONGEST_NAME = 24;

export interface Telemetry {
  subject: ViewedRun;
  /** Unabridged. */
  state: RunState;
  /** The metric names that the run's project lists first. */
  preferred: readonly string[];
}

/** How a long job is getting on. Null for a run that has reported neither a stage nor a metric. */
export function telemetryPanel(run: Telemetry, height: number, now: number, context: DrawContext): Panel | null {
  const { subject, state, preferred } = run;
  const metrics = sortMetrics(state.metrics, preferred);
  if (metrics.length === 0 && !state.stage) return null;
  const current = currentStage(run, runElapsed(subject, state, now), context.look);
  const most = height < 14 ? 1 : Math.floor((height - 6) / 3);
  const summary = summaryRows(run, current, now, context).slice(0, Math.max(1, most - 3));
  const timeline = current && state.stages.length > 1 && most - summary.length > Math.min(2, metrics.length)
    ? [timelineRow(state.stages, current, context)]
    : [];
  const shown = metrics.slice(0, Math.min(MOST_METRICS, most - summary.length - timeline.length));
  const hidden = metrics.length - shown.length;
  // Bars in neighbouring rows touch, so they are set apart where there is the height.
  const isAiry = height >= AIRY_HEIGHT && summary.length + timeline.length + 2 * shown.length - 1 <= most;
  const bars = metricRows(shown, context).flatMap((row, at) => isAiry && at > 0 ? ["", row] : row);
  return {
    title: separated(context.look, "telemetry", hidden > 0 ? `${hidden} more` : ""),
    rows: [...summary, ...bars, ...timeline],
  };
}

/** Styles the current stage. Once the run is over it takes the mark of the outcome, since it may be unfinished. */
function currentStage({ state, subject }: Telemetry, until: number, look: Look): CurrentStage | null {
  if (!state.stage) return null;
  const { i } = state.stage;
  if (state.status !== "ended" && isUnderWay(subject)) {
    return { i, until, mark: look.marks.active, paint: look.paint.accent };
  }
  const { health } = subject.entry;
  const outcome = state.status === "ended" ? state.outcome?.kind ?? null : health === "crashed" ? health : null;
  // A text worker that exits with 0 is done, though it reports no success.
  const { mark, paint } = outcomeStyle(health === "done" ? "success" : outcome, look);
  return { i, until, mark, paint };
}

/** One row where that is enough, else the stage above the times. */
function summaryRows(run: Telemetry, current: CurrentStage | null, now: number, context: DrawContext): string[] {
  const { look, width } = context;
  const { paint, words, marks } = look;
  const { state, subject } = run;
  const { stage } = state;
  const where = stage && current
    ? spaced(
      current.paint(spaced(current.mark, words.stage, `${stage.i}/${stage.n}`)),
      paint.title(cleanLine(stage.name)),
    )
    : "";
  const left = isUnderWay(subject) ? forecastSeconds(state.progress, runElapsed(subject, state, now)) : null;
  const eta = left === null ? "" : spaced(paint.dim(words.eta), paint.title(formatSpan(left)));
  const [beat = "", shortBeat = ""] = heartbeat(subject, now, look);
  const joined = (parts: string[], room = Infinity): string => joinFitting(parts, room, dimSeparator(look));
  const wordy = [eta && `${eta} ${paint.dim("(forecast)")}`, beat];
  const forms = [wordy, [eta, beat], [eta, shortBeat]];
  const firstToFit = (rows: string[]): string | undefined => rows.find((row) => displayWidth(row) <= width);
  const whole = firstToFit(forms.map((times) => joined([where, ...times])));
  const rows = whole !== undefined ? [whole] : [
    truncateColumns(where, width, marks.ellipsis),
    firstToFit(forms.map((times) => joined(times))) ?? joined([eta, shortBeat], width),
  ];
  return rows.filter(Boolean);
}

/** The age of the state, with its word and without; nothing once the run is over. */
function heartbeat({ entry, gone }: ViewedRun, now: number, { paint, words, capabilities }: Look): string[] {
  if (!entry.open || gone || entry.changed === null) return [];
  const age = (now - entry.changed) / 1000;
  // The selector asks for the text form, where a terminal would draw a wide red emoji.
  const heart = capabilities.unicode ? "♥\ufe0e" : "*";
  return [spaced(words.heartbeat, formatSpan(age), "ago"), formatSpan(age)].map((text) =>
    age >= QUIET_S ? paint.warn(`${heart} ${text}`) : `${paint.ok(heart)} ${paint.dim(text)}`
  );
}

/** The stage that the run is in, or was in when it stopped. */
interface CurrentStage {
  i: number;
  mark: string;
  paint: Paint;
  /** The run's elapsed time. */
  until: number;
}

/** Every stage and how long it took. Where they do not fit, the current one and its nearest neighbours stay. */
function timelineRow(stages: readonly Stage[], current: CurrentStage, context: DrawContext): string {
  const { look: { marks, paint }, width } = context;
  const item = ({ i, name, started_s, ended_s }: Stage, nameRoom: number): string => {
    const words = spaced(String(i), nameRoom > 3 ? fitLine(cleanLine(name), nameRoom, marks.ellipsis) : "");
    if (i === current.i) return spaced(current.paint(current.mark), words, formatSpan(current.until - started_s));
    return spaced(paint.ok(marks.done), paint.dim(spaced(words, formatSpan((ended_s ?? started_s) - started_s))));
  };
  const items = stages.map((stage) => item(stage, LONGEST_NAME));
  const more = paint.dim(marks.ellipsis);
  const row = (from: number, to: number): string =>
    [...from > 0 ? [more] : [], ...items.slice(from, to), ...to < items.length ? [more] : []]
      .join(dimSeparator(context.look));
  const fits = (from: number, to: number): boolean => displayWidth(row(from, to)) <= width;
  const found = stages.findIndex(({ i }) => i === current.i);
  let from = found < 0 ? stages.length - 1 : found;
  let to = from + 1;
  while (from > 0 && fits(from - 1, to)) from--;
  while (to < items.length && fits(from, to + 1)) to++;
  if (fits(from, to)) return row(from, to);
  const stage = stages[from]!;
  return truncateColumns(item(stage, width - displayWidth(item(stage, 0)) - 1), width, marks.ellipsis);
}
