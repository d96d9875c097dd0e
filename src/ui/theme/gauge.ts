import type { TodoStatus } from "../../model/activity/activity.ts";
import type { Decor, Look } from "./look.ts";

/** The plan drawn in at most `columns`, painted. Null when the look has no gauge, or no room or plan for one. */
export function gauge(statuses: readonly TodoStatus[], columns: number, look: Look, linkCells: 1 | 2): string | null {
  const { decor } = look;
  if (!decor?.gauge || statuses.length === 0 || columns < 5) return null;
  const plan = { statuses, finished: countFinished(statuses), total: statuses.length };
  switch (decor.gauge) {
    case "trajectory":
      return trajectory(plan, columns, linkCells, look, decor);
    case "exposure":
      return exposure(plan, Math.min(24, columns), look, decor);
    case "dimension":
      return dimension(plan, Math.min(40, columns), look, decor);
    case "fill":
      return fill(plan, Math.min(16, columns), look, decor);
  }
}

export function countFinished(statuses: readonly TodoStatus[]): number {
  return statuses.filter((status) => status === "done" || status === "dropped").length;
}

/** The painted mark of a plan item. */
export function planMark(status: TodoStatus, { marks, paint }: Look): string {
  return status === "done" ? paint.ok(marks.lit) : (status === "active" ? paint.accent : paint.dim)(marks[status]);
}

interface Plan {
  statuses: readonly TodoStatus[];
  finished: number;
  total: number;
}

/** The cells that the finished items fill. Rounded down, so that only a finished plan looks finished. */
function share({ finished, total }: Plan, cells: number): number {
  return Math.floor(cells * finished / total);
}

function trajectory(plan: Plan, columns: number, linkCells: number, look: Look, { glyphs }: Decor): string {
  const { marks, paint } = look;
  if (plan.total + (plan.total - 1) * linkCells > columns) {
    const flown = share(plan, columns - 1);
    const tip = plan.finished === plan.total ? paint.ok(marks.lit) : paint.accent(marks.active);
    return paint.ok(glyphs.trail.repeat(flown)) + tip + paint.dim(glyphs.ahead.repeat(columns - 1 - flown));
  }
  const link = (status: TodoStatus): string =>
    status === "done" ? paint.ok(glyphs.trail.repeat(linkCells)) : paint.dim(glyphs.ahead.repeat(linkCells));
  return plan.statuses.map((status, at) => planMark(status, look) + (at < plan.total - 1 ? link(status) : "")).join("");
}

function exposure(plan: Plan, cells: number, { paint }: Look, { glyphs: { field } }: Decor): string {
  const exposed = share(plan, cells);
  const begun = plan.finished > 0 || plan.statuses.includes("active");
  const edge = begun && exposed < cells ? field[Math.floor(field.length / 2)]! : "";
  return paint.accent(field.at(-1)!.repeat(exposed) + edge) +
    paint.dim(field[0]!.repeat(cells - exposed - (edge ? 1 : 0)));
}

function dimension(plan: Plan, columns: number, { paint }: Look, { glyphs }: Decor): string | null {
  const { finished, total } = plan;
  const label = [` ${finished} of ${total} `, `${finished} of ${total}`].find(({ length }) => length + 4 <= columns);
  if (label === undefined) return null;
  const line = columns - 4 - label.length;
  const left = Math.floor(line / 2);
  // The finished share is inked in and the rest left in pencil, so that progress shows without reading the figures.
  const inked = share(plan, line);
  const stretch = (from: number, to: number): string => {
    const edge = Math.min(to, Math.max(from, inked));
    return paint.accent(glyphs.trail.repeat(edge - from)) + paint.dim(glyphs.trail.repeat(to - edge));
  };
  const complete = finished === total;
  return paint.accent("|<") + stretch(0, left) + (complete ? paint.ok : paint.title)(label) + stretch(left, line) +
    (complete ? paint.accent : paint.dim)(">|");
}

function fill(plan: Plan, columns: number, { marks, paint }: Look, { glyphs }: Decor): string {
  const filled = share(plan, columns - 2);
  const liquid = plan.statuses.includes("active") ? paint.accent : paint.ok;
  return paint.dim(glyphs.gaugeOpen) + liquid(marks.lit.repeat(filled)) +
    paint.dim(marks.pending.repeat(columns - 2 - filled) + glyphs.gaugeClose);
}
