// The frame that the launch header and the mission report share.

import { displayWidth, padEnd, truncateColumns } from "../../base/text/width.ts";
import { backgroundRow, type Scene } from "../theme/background.ts";
import { hashText, pickCallsign } from "../theme/callsign.ts";
import { type Look, unpainted } from "../theme/look.ts";
import { cleanLine, type DrawContext, type Field, fitValue, spaced } from "./layout.ts";

/** The context for what goes inside a card, to the right of its side. */
export function insideCard(context: DrawContext): DrawContext {
  return { ...context, width: context.width - 2 };
}

/** A painted title and rows, framed on three sides so that the terminal may wrap a path without breaking anything. */
export function themedCard(title: string, rows: readonly string[], { look, width }: DrawContext): string[] {
  const { marks, paint } = look;
  const ruledOut = (start: string): string =>
    start + paint.dim(marks.rule.repeat(Math.max(0, width - displayWidth(start))));
  const fittedTitle = truncateColumns(title, width - 5, marks.ellipsis);
  return [
    ruledOut(fittedTitle === "" ? paint.dim(marks.cardOpen) : `${paint.dim(marks.cardOpen)} ${fittedTitle} `),
    ...rows.map((row) => `${paint.dim(marks.side)} ${row}`),
    ruledOut(paint.dim(marks.cardClose)),
  ];
}

/** Painted parts with a dim separator between them. */
export function cardTitle({ paint, marks }: Look, ...parts: string[]): string {
  return parts.filter(Boolean).join(` ${paint.dim(marks.separator)} `);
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
  return lines.map((line, at) => (at === 0 ? lead : " ".repeat(margin)) + paint(line));
}
