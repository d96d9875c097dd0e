import { cleanLine, type DrawContext } from "../../cards/layout.ts";
import type { Metric } from "../../../model/state/run-state.ts";
import { displayWidth, padEnd, padStart, truncateColumns } from "../../../base/text/width.ts";
import { unpainted } from "../../theme/look.ts";

const LEVELS = { unicode: "▁▂▃▄▅▆▇█", ascii: "_.-=+*#@" };
const FLAT_LEVEL = 4;
const NARROWEST_SPARKLINE = 8;
const WIDEST_SPARKLINE = 40;
/** A long name gives way to the sparkline, down to this. */
const SHORTEST_NAME = 10;
const GAP = "  ";

export type NamedMetric = readonly [name: string, metric: Metric];

/** Those that the project asks for first, the rest by name. */
export function sortMetrics(metrics: Readonly<Record<string, Metric>>, preferred: readonly string[]): NamedMetric[] {
  const rank = (name: string): number => preferred.includes(name) ? preferred.indexOf(name) : preferred.length;
  return Object.entries(metrics).sort(([a], [b]) => rank(a) - rank(b) || (a < b ? -1 : 1));
}

/** Four significant digits, with an exponent only where the zeros would be too many to count. */
export function formatMetric(value: number): string {
  const rounded = Number(value.toPrecision(4));
  if (rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e7)) return String(rounded);
  return value.toExponential(3).replace(/\.?0*e\+?/, "e");
}

/** One column a value, from the least of them to the greatest. */
export function sparkline(values: readonly number[], unicode: boolean): string {
  const levels = unicode ? LEVELS.unicode : LEVELS.ascii;
  // Scaled down first, since the distance between two huge values can be too large for a number.
  const scale = Math.max(...values.map(Math.abs)) || 1;
  const scaled = values.map((value) => value / scale);
  const least = Math.min(...scaled);
  const range = Math.max(...scaled) - least;
  return scaled.map((value) => levels[range > 0 ? Math.round((value - least) / range * 7) : FLAT_LEVEL]).join("");
}

/** Aligned rows. As the screen narrows the range goes, then the sparkline, then the unit; a value is never cut. */
export function metricRows(metrics: readonly NamedMetric[], { look, width }: DrawContext): string[] {
  const { paint, marks, capabilities, decor } = look;
  const cells = metrics.map(([name, { value, unit, history }]) => ({
    name: cleanLine(name),
    value: formatMetric(value),
    unit: cleanLine(unit),
    samples: history.length > 0 ? history.map(([, sample]) => sample) : [value],
  }));
  const widest = (key: "name" | "value" | "unit"): number => Math.max(...cells.map((cell) => displayWidth(cell[key])));
  const shortName = Math.min(SHORTEST_NAME, widest("name"));
  const valueWidth = widest("value");
  const beforeValue = width - valueWidth - GAP.length;
  const unitWidth = widest("unit") > 0 && beforeValue - shortName > widest("unit") ? widest("unit") + 1 : 0;
  const room = beforeValue - unitWidth;
  const longest = Math.min(WIDEST_SPARKLINE, Math.max(...cells.map(({ samples }) => samples.length)));
  const columns = room - shortName - GAP.length < NARROWEST_SPARKLINE
    ? 0
    : Math.max(NARROWEST_SPARKLINE, Math.min(longest, room - widest("name") - GAP.length));
  const nameWidth = Math.max(0, Math.min(widest("name"), room - (columns && columns + GAP.length)));
  // Bars in neighbouring rows touch, so neighbours differ in colour.
  const tints = decor && decor.runPaints.length > 1 ? decor.runPaints : [paint.accent, unpainted];
  const rows = cells.map(({ name, value, unit, samples }, at) => {
    const drawn = columns > 0 ? samples.slice(-columns) : [];
    const line = tints[at % tints.length]!(sparkline(drawn, capabilities.unicode));
    const [least, most] = [Math.min(...drawn), Math.max(...drawn)];
    return {
      text: padEnd(truncateColumns(name, nameWidth, marks.ellipsis), nameWidth) + GAP +
        (columns > 0 ? padStart(line, columns) + GAP : "") + padStart(paint.title(value), valueWidth) +
        (unitWidth > 0 ? padEnd(` ${paint.dim(unit)}`, unitWidth) : ""),
      range: least < most ? `${GAP} ${paint.dim(`${formatMetric(least)} to ${formatMetric(most)}`)}` : "",
    };
  });
  const rangesFit = rows.every(({ text, range }) => displayWidth(text + range) <= width);
  return rows.map(({ text, range }) => (rangesFit ? text + range : text).trimEnd());
}
