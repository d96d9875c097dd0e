import { type DrawContext, drawRule } from "../../cards/layout.ts";
import { sliceColumns } from "../../../base/text/width.ts";
import { padRows } from "../screen-rows.ts";

/** Everything else gives way before the transcript gets fewer rows than this. */
const MIN_BODY = 3;
/** The background takes a row only from a transcript that has more than this. */
const AMPLE_BODY = 8;

/** A titled part of the run view, between the header and the transcript. */
export interface Panel {
  /** Clean and unpainted; it is set into the rule above the rows. */
  title: string;
  rows: string[];
}

export interface Parts {
  header: readonly string[];
  background: string | null;
  /** In order of importance: the last is the first to go. */
  panels: readonly Panel[];
  body(height: number): readonly string[];
  footer: readonly [now: string, controls: string];
}

/** Stacks the parts into exactly `height` rows. A short screen keeps the health and the controls to the last. */
export function stackParts(parts: Parts, height: number, { look, width }: DrawContext): string[] {
  const { header, background, panels, body, footer } = parts;
  const rule = (title = ""): string => drawRule(look, width, title && `${look.marks.divider} ${title} `);
  let spare = height - 2 - MIN_BODY;
  const ifRoom = (rows: readonly string[]): readonly string[] => {
    if (rows.length > spare) return [];
    spare -= rows.length;
    return rows;
  };
  const second = ifRoom(header.slice(1, 2));
  const now = ifRoom([footer[0]]);
  const rest = header.slice(2).flatMap((row) => ifRoom([row]));
  const [above, below] = [ifRoom([rule()]), ifRoom([rule()])];
  const middle = panels.flatMap(({ title, rows }) => ifRoom([rule(title), ...rows]));
  const backdrop = background !== null && spare + MIN_BODY > AMPLE_BODY ? ifRoom([background]) : [];
  const room = Math.max(0, spare + MIN_BODY);
  const top = [header[0] ?? "", ...second, ...rest, ...backdrop, ...middle, ...above];
  return [...top, ...padRows(body(room), room), ...below, ...now, footer[1]]
    .slice(0, Math.max(0, height)).map((row) => sliceColumns(row, width));
}
