// The lines of a display, styled as the pane styles them.

import type { Activity } from "../../../model/activity/activity.ts";
import { sanitise } from "../../../base/text/sanitise.ts";
import { LineReader } from "../../../model/activity/line-reader.ts";
import { type DrawContext, spaced } from "../../cards/layout.ts";
import { RowStyler } from "../../cards/rows.ts";
import { displayWidth } from "../../../base/text/width.ts";
import type { Look } from "../../theme/look.ts";
import { PIECE, type SourceLine } from "./source-lines.ts";
import { expandTabs, stripStyles, type StyledLine } from "./wrap-lines.ts";

/** What is drawn for the display from one offset on. It is laid out only when it comes into sight. */
export interface Block {
  offset: number;
  /** At least one. */
  lines(): StyledLine[];
}

export interface ProseLine {
  offset: number;
  /** Clean and unpainted. */
  text: string;
}

/** Draws one stretch of prose between tag lines. */
export type ProseStyle = (stretch: readonly ProseLine[], reasoning: boolean, context: DrawContext) => Block[];

const INDENT_AND_BULLET = /^ *(?:[-*+] |\d{1,3}[.)] )?/;

export const plainProse: ProseStyle = (stretch, reasoning, { look }) =>
  stretch.map(({ offset, text }) => ({
    offset,
    lines: (): StyledLine[] => {
      const line = expandTabs(text);
      const hang = " ".repeat(INDENT_AND_BULLET.exec(line)![0].length);
      return [{ text: reasoning ? look.paint.think(line) : line, hang }];
    },
  }));

export function parseSourceLine({ text, continued }: SourceLine): Activity {
  if (continued) return { kind: "text", text: sanitise(text), endsLine: true };
  return new LineReader().push(`${text}\n`)[0]!;
}

export function buildBlocks(source: readonly SourceLine[], context: DrawContext, proseStyle: ProseStyle): Block[] {
  const { look } = context;
  const styler = new RowStyler({ ...context, look: rowLook(look, source[0]?.offset === 0) });
  const groups: Block[][] = [];
  let stretch: ProseLine[] = [];
  let reasoning = false;
  let afterText = false;
  let lastShown = source[0]?.offset ?? 0;
  let planRows: string[] = [];
  // The gauge joins the plan's last item, since no two blocks may share an offset.
  const closePlan = (): number => planRows.push(...styler.closePlan());
  for (const line of source) {
    const { offset } = line;
    const activity = parseSourceLine(line);
    if (activity.kind === "text") {
      closePlan();
      planRows.push(...styler.gapBefore(activity.text).filter(() => afterText));
      styler.interrupt();
      stretch.push({ offset, text: activity.text });
      afterText = activity.text !== "";
      lastShown = offset;
      continue;
    }
    if (stretch.length > 0) groups.push(proseStyle(stretch, reasoning, context));
    stretch = [];
    reasoning = activity.kind === "think";
    const rows = styler.rows(activity).filter((row) => row !== "" || afterText);
    // Scrolling goes from row to row, so it needs a foothold in a long run of lines that draw nothing.
    if (rows.length === 0 && offset - lastShown > PIECE) rows.push(styler.aside(look.marks.ellipsis));
    if (rows.length === 0) continue;
    groups.push([{ offset, lines: () => rows.map((row) => withGutter(row, look)) }]);
    planRows = rows;
    afterText = true;
    lastShown = offset;
  }
  closePlan();
  if (stretch.length > 0) groups.push(proseStyle(stretch, reasoning, context));
  return groups.flat();
}

/** Adapts a look to an excerpt. A later one has no gauge or retry egg, since those rest on every earlier line. */
function rowLook(look: Look, fromStart: boolean): Look {
  const { decor, words, marks } = look;
  if (!decor) return look;
  return {
    ...look,
    words: { ...words, step: spaced(marks.step, words.step) },
    decor: fromStart ? decor : { ...decor, gauge: null, eggs: { ...decor.eggs, chaotic_era: "" } },
  };
}

/** Gives a row the indent that keeps it inside its card when it wraps. */
function withGutter(row: string, { marks, paint }: Look): StyledLine {
  const text = row.replaceAll("\t", " ");
  const mark = stripStyles(text).split(" ", 1)[0]!;
  const inCard = mark === marks.side || mark === marks.cardOpen;
  const indent = displayWidth(mark) + (mark === marks.side ? 3 : 1);
  const hang = inCard ? paint.dim(marks.side) + " ".repeat(indent - displayWidth(marks.side)) : " ".repeat(indent);
  return { text, hang };
}
