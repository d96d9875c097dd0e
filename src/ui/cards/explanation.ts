import { tidyTurns } from "./tidy-turns.ts";
import type { Explanation, Signal } from "../../actions/explain.ts";
import { formatDuration } from "../../base/text/units.ts";
import { displayWidth, padEnd, padStart, wrap } from "../../base/text/width.ts";
import type { Paint } from "../theme/look.ts";
import { type DrawContext, flow, hangLines, wrapIndented } from "./layout.ts";
import { fitScreen } from "./agent-screen.ts";
import { healthStyle } from "./health-style.ts";

/** Below this width a signal's value goes under its name. */
const TABLE_WIDTH = 60;

/** An explanation as rows. Only a command can be wider than the context, so that it can be copied whole. */
export function explanationRows(explanation: Explanation, context: DrawContext): string[] {
  const { look, width } = context;
  const { dim, accent, title } = look.paint;
  const { mark, full: word, paint } = healthStyle(explanation.health, look, explanation.assurance);
  const indented = (text: string, tint: Paint = String, indent = 2): string[] =>
    wrapIndented(text, indent, Math.max(8, width - indent), tint);
  const section = (heading: string, rows: string[]): string[] => rows.length === 0 ? [] : ["", title(heading), ...rows];
  const names = [explanation.name, explanation.id, explanation.machine].map((text) => text ?? "");
  return [
    ...flow([{ text: `${mark} ${word}`, paint }, ...names.map((text) => ({ text, paint: dim }))], 2, context),
    ...indented(explanation.reason),
    ...explanation.requests.flatMap(({ id, detail }) =>
      section(`Request ${id}`, detail.flatMap((line) => indented(line)))
    ),
    ...section(
      "Its screen",
      explanation.screen
        ? fitScreen(explanation.screen, width - 4).map((row) => `  ${dim(look.marks.side)} ${row}`)
        : [],
    ),
    ...section("Evidence", explanation.evidence.flatMap((signal) => signalRows(signal, context))),
    ...section("Last doing", explanation.doing.flatMap((line) => indented(line))),
    ...section("End of stderr", explanation.stderr.flatMap((line) => indented(line, dim))),
    ...section(
      "Next",
      explanation.next.flatMap(({ command, why }) => [`  ${accent(command)}`, ...indented(why, dim, 4)]),
    ),
  ];
}

function signalRows({ signal, value: stated, age_s }: Signal, { look, width }: DrawContext): string[] {
  const value = signal === "verdict" ? tidyTurns(stated) : stated;
  const age = age_s === null ? "" : age_s === 0 ? "now" : `${formatDuration(age_s)} ago`;
  if (width < TABLE_WIDTH) {
    return [`  ${signal} ${look.paint.dim(age)}`, ...wrapIndented(value, 4, Math.max(8, width - 4))];
  }
  const lead = `  ${padEnd(signal, 10)}${padStart(look.paint.dim(age), 11)}  `;
  return hangLines(lead, wrap(value, width - displayWidth(lead)));
}
