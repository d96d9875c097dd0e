import type { DrawContext } from "../../cards/layout.ts";
import { displayWidth, sliceColumns } from "../../../base/text/width.ts";
import { padRows } from "../screen-rows.ts";
import type { Panel } from "./plan-panel.ts";

/** Everything else gives way before the transcript gets fewer rows than this. */
const MIN_BODY = 3;
/** Scenery takes a row only from a transcript that has more than this. */
const AMPLE_BODY = 8;

export interface Parts {
  header: readonly string[];
  scenery: string | null;
  /** In order of importance: the last is the first to go. */
  panels: readonly Panel[];
  body(height: number): readonly string[];
  footer: readonly [now: string, controls: string];
}

/** Stacks the parts into exactly `height` rows. A short screen keeps the health and the controls to the last. */
export function stackParts(
  { header, scenery, panels, body, footer }: Parts,
  height: number,
  context: DrawContext,
): string[] {
  let spare = height - 2 - MIN_BODY;
  const ifRoom = (rows: readonly string[]): readonly string[] => {
    if (rows.length > spare) return [];
    spare -= rows.length;
    return rows;
  };
  const second = ifRoom(header.slice(1, 2));
  const now = ifRoom([footer[0]]);
  const rest = header.slice(2).flatMap((row) => ifRoom([row]));
  const [above, below] = [ifRoom([rule("", context)]), ifRoom([rule("", context)])];
  const middle = panels.flatMap(({ title, rows }) => ifRoom([rule(title, context), ...rows]));
  const sky = scenery !== null && spare + MIN_BODY > AMPLE_BODY ? ifRoom([scenery]) : [];
  const room = Math.max(0, spare + MIN_BODY);
  const shown = body(room);
  return [
    header[0] ?? "",
    ...second,
    ...rest,
    ...sky,
    ...middle,
    ...above,
    ...padRows(shown, room),
    ...below,
    ...now,
    footer[1],
  ].slice(0, Math.max(0, height)).map((row) => sliceColumns(row, context.width));
}

function rule(title: string, { look: { marks, paint }, width }: DrawContext): string {
  const lead = title === "" ? "" : `${marks.divider} ${title} `;
  return paint.dim(lead + marks.rule.repeat(Math.max(0, width - displayWidth(lead))));
}
