import type { TodoStatus } from "../../model/activity/activity.ts";
import type { Health } from "../../model/health/health.ts";
import { displayWidth, truncateColumns } from "../../base/text/width.ts";
import { countFinished, gauge } from "../theme/gauge.ts";
import type { Look } from "../theme/look.ts";
import { spaced } from "./layout.ts";

const WIDEST_GAUGE = 30;
/** A long label gives way before the gauge gets narrower than this. */
const NARROWEST_GAUGE = 16;

/** The look for a run's plan. Once the run is over no item is active: it is where the run broke, or was left undone. */
export function planLook({ open, health }: { open: boolean; health: Health }, look: Look): Look {
  if (open) return look;
  const { marks, paint } = look;
  const [active, accent] = health === "failed" || health === "crashed"
    ? [marks.error, paint.err]
    : [marks.pending, paint.dim];
  return { ...look, marks: { ...marks, active }, paint: { ...paint, accent } };
}

/** `GAUGE  LABEL D/T` in at most `columns`, or only the label and figures when there is no gauge. */
export function planGauge(statuses: readonly TodoStatus[], columns: number, look: Look): string {
  const { paint, words, marks } = look;
  const figures = `${countFinished(statuses)}/${statuses.length}`;
  const labelRoom = columns - NARROWEST_GAUGE - figures.length - 3;
  const label = labelRoom > 1 ? truncateColumns(words.altitude, labelRoom, marks.ellipsis) : "";
  const caption = spaced(paint.dim(label), paint.title(figures));
  const drawn = gauge(statuses, Math.min(WIDEST_GAUGE, columns - displayWidth(caption) - 2), look, 2);
  return drawn === null ? caption : `${drawn}  ${caption}`;
}
