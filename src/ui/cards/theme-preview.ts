import type { Activity } from "../../model/activity/activity.ts";
import { LineReader } from "../../model/activity/line-reader.ts";
import { HEALTHS } from "../../model/health/health.ts";
import { type RunState, UNKNOWN_IDENTITY } from "../../model/state/run-state.ts";
import { Tracker } from "../../model/state/tracker.ts";
import { padEnd, truncateColumns, wrap } from "../../base/text/width.ts";
import { pickCallsign } from "../theme/callsign.ts";
import { EGGS } from "../theme/theme.ts";
import type { Theme } from "../theme/parse-theme.ts";
import { type DrawContext, flow, hangLines } from "./layout.ts";
import { endingCard } from "./ending-card.ts";
import { headerCard } from "./header-card.ts";
import { healthStyle } from "./health-style.ts";
import { planGauge } from "./plan-gauge.ts";
import { Presenter } from "./presenter.ts";
import { SAMPLE_ENDINGS, SAMPLE_HEADER, SAMPLE_STREAM, type SampleEnding, sampleStatuses } from "./preview-samples.ts";

const STARTED = Date.UTC(2026, 2, 14, 6, 15);
const SAMPLE_CALLSIGNS = 6;
const HEALTH_WIDTH = 13;
const EGG_ID_WIDTH = 17;

/** Draws every state that a look can show, with the code that draws real runs. It lists `eggs` even if off. */
export function themePreview(context: DrawContext, eggs: Theme["eggs"]): string {
  const { paint } = context.look;
  const presenter = new Presenter(context);
  const section = (title: string, rows: readonly string[]): string =>
    rows.length === 0 ? "" : `\n${paint.title(title)}\n${rows.join("\n")}\n`;
  const eggsAreOn = Object.keys(context.look.decor?.eggs ?? {}).length > 0;
  return [
    headerCard(SAMPLE_HEADER, context),
    presenter.push(parseSample(SAMPLE_STREAM)) + presenter.end(),
    ...SAMPLE_ENDINGS.map((ending) => endingCard(trackSample(ending), context, ending.crash)),
    section("Gauge", gaugeRows(context)),
    section("Health", healthRows(context)),
    section("Callsigns", callsignRows(context)),
    section(eggsAreOn ? "Eggs" : "Eggs (switched off)", eggRows(eggs, context)),
  ].join("");
}

function parseSample(lines: readonly string[]): Activity[] {
  return new LineReader().push(`${lines.join("\n")}\n`);
}

function trackSample({ lines, elapsedSeconds }: SampleEnding): RunState {
  const { id, agent, format, task, dir } = SAMPLE_HEADER;
  const record = { dir, events: "", display: "", state: "", log: "" };
  const tracker = new Tracker({ ...UNKNOWN_IDENTITY, id, agent, format, task, record }, STARTED);
  tracker.push(parseSample(lines), STARTED + elapsedSeconds * 1000);
  return tracker.snapshot();
}

function gaugeRows({ look, width }: DrawContext): string[] {
  if (!look.decor?.gauge) return [];
  return [...[0, 2, 4, 5].map((done) => sampleStatuses(done)), sampleStatuses(17, 40)]
    .map((statuses) => `  ${planGauge(statuses, width - 2, look)}`);
}

function healthRows({ look, width }: DrawContext): string[] {
  return HEALTHS.map((health) => {
    const { mark, word, paint } = healthStyle(health, look);
    const row = `  ${padEnd(look.paint.dim(health), HEALTH_WIDTH)}${paint(`${mark} ${word}`)}`;
    return truncateColumns(row, width, look.marks.ellipsis);
  });
}

function callsignRows(context: DrawContext): string[] {
  const callsigns = Array.from({ length: SAMPLE_CALLSIGNS }, (_, at) => pickCallsign(`run-${at}`, context.look) ?? []);
  return flow(callsigns.flat(), 0, { ...context, width: context.width - 2 }).map((row) => `  ${row}`);
}

function eggRows(eggs: Theme["eggs"], { look: { paint }, width }: DrawContext): string[] {
  return EGGS.flatMap((id) =>
    hangLines(`  ${padEnd(paint.dim(id), EGG_ID_WIDTH)}`, wrap(eggs[id] ?? "", width - 2 - EGG_ID_WIDTH).map(paint.egg))
  );
}
