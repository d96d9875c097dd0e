import type { PaneContext } from "../../cards/context.ts";
import { backgroundLevel, backgroundRow } from "../../theme/background.ts";
import { hashOf } from "../../theme/callsign.ts";
import { FRAME_MS } from "../scenery.ts";
import { elapsedOf, isUnderWay, type Subject } from "./subject.ts";

/** The theme's background for one run; null when the look has none. */
export function sceneryRow(subject: Subject, now: number, { look, width }: PaneContext): string | null {
  const { state, id, changed } = subject.entry;
  // A level that fades by the second is motion too.
  const age = look.decor?.motion && changed !== null ? now - changed : Infinity;
  const level = backgroundLevel(state, state ? elapsedOf(subject, state, now) : 0, age, look);
  // Movement reads as life, so only a run that is under way has any.
  const frame = look.decor?.motion && isUnderWay(subject) ? Math.floor(now / FRAME_MS) : 0;
  return backgroundRow({ width, row: 0, seed: hashOf(id ?? ""), frame, level }, look);
}
