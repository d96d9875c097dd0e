import { cleanLine, type DrawContext, spaced } from "../../cards/layout.ts";
import type { Stage } from "../../../model/state/run-state.ts";
import { displayWidth, fitLine, truncateColumns } from "../../../base/text/width.ts";
import type { Paint } from "../../theme/look.ts";
import { formatSpan } from "../labels.ts";
import { dimSeparator } from "../screen-rows.ts";

const LONGEST_NAME = 24;

/** The stage that the run is in, or was in when it stopped. */
export interface CurrentStage {
  i: number;
  mark: string;
  paint: Paint;
  /** The run's elapsed time. */
  until: number;
}

/** Every stage and how long it took. Where they do not fit, the current one and its nearest neighbours stay. */
export function timelineRow(stages: readonly Stage[], current: CurrentStage, context: DrawContext): string {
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
      .join(dimSeparator(context));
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
