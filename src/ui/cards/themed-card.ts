// The frame that the launch header and the mission report share.

import { displayWidth, padEnd, truncateColumns } from "../../base/text/width.ts";
import { backgroundRow, type Scene } from "../theme/background.ts";
import { hashText, pickCallsign } from "../theme/callsign.ts";
import { type Look, unpainted } from "../theme/look.ts";
import {
  cleanLine,
  dimSeparator,
  type DrawContext,
  drawRule,
  type Field,
  fitValue,
  hangLines,
  spaced,
} from "./layout.ts";

/** The context for what goes inside a card, to the right of its side. */
export function insideCard(context: DrawContext): DrawContext {
  return { ...context, width: context.width - 2 };
}

/** Frames rows under the painted parts of a title. The right side is open, so that the terminal may wrap a path. */
export function themedCard(title: string[], rows: readonly string[], { look, width }: DrawContext): string[] {
  const { marks, paint } = look;
  const ruledOut = (start: string): string => start + drawRule(look, width - displayWidth(start));
  const fittedTitle = truncateColumns(title.filter(Boolean).join(dimSeparator(look)), width - 5, marks.ellipsis);
  return [
    ruledOut(fittedTitle === "" ? paint.dim(marks.cardOpen) : `${paint.dim(marks.cardOpen)} ${fittedTitle} `),
    ...rows.map((row) => `${paint.dim(marks.side)} ${row}`),
    ruledOut(paint.dim(marks.cardClose)),
  ];
}

/** `CALLSIGN AGENT`, painted. */
export function agentTitle(id: string | null, agent: string | null, look: Look): string {
  const callsign = id ? pickCallsign(id, look) : null;
  return spaced(callsign?.paint(callsign.text) ?? "", look.paint.title(cleanLine(agent)));
}

/** A run's own row of scenery, or none. */
export function cardBackground(
  id: string | null,
  at: Pick<Scene, "row" | "level">,
  { look, width }: DrawContext,
): string[] {
  const row = backgroundRow({ ...at, width, seed: hashText(id ?? ""), frame: 0 }, look);
  return row === null ? [] : [row];
}

export function hasValue({ value }: Field): boolean {
  return cleanLine(value) !== "";
}

/** The width of a column of labels that lines their values up. */
export function labelWidth(fields: readonly Field[]): number {
  return Math.max(0, ...fields.map(({ label }) => displayWidth(label)));
}

/** A field's rows, after a painted `prefix` and a label padded to `labels` columns. */
export function cardField(field: Field, labels: number, context: DrawContext, prefix: string = ""): string[] {
  const { label, value, overflow, paint = unpainted } = field;
  const lead = prefix + (labels > 0 ? `${padEnd(context.look.paint.dim(label), labels)}  ` : "");
  const margin = displayWidth(lead);
  const lines = fitValue(cleanLine(value), overflow, context.width - margin, context);
  const needed = displayWidth(lines[0] ?? "");
  // A path that is never cut gets a row of its own, when that saves it from wrapping.
  if (margin + needed > context.width && needed <= context.width) return [lead.trimEnd(), paint(lines[0]!)];
  return hangLines(lead, lines.map(paint));
}
