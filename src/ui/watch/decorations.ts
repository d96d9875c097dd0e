// What a theme adds to the list besides colours and words: the background, the things that move, and a run's egg.

import { entryAssurance, type RunEntry } from "../../monitor/entry.ts";
import { healthStyle } from "../cards/health-style.ts";
import { liveElapsed } from "../../model/state/run-state.ts";
import { displayWidth, sliceColumns } from "../../base/text/width.ts";
import { backgroundLevel, backgroundRow } from "../theme/background.ts";
import { hashText } from "../theme/callsign.ts";
import { endingEgg, rowEgg } from "../theme/easter-eggs.ts";
import type { Look } from "../theme/look.ts";
import type { Model } from "./model.ts";

export const FRAME_MS = 1000;
export const HYPERSPACE_MS = 3 * FRAME_MS;
const STREAKS = "━━━━━━──╌    ━━──╌       ━━━━━━━━━───╌╌   ━─╌      ";

function frameAt(now: number, { decor }: Look): number {
  return decor?.motion ? Math.floor(now / FRAME_MS) % 1_000_000 : 0;
}

/** The background row, if the look has one. Its level is the mean of the open runs'. */
export function listBackground({ look, now, overview, places, hyperspaceUntil }: Model, width: number): string[] {
  if (!look.decor) return [];
  const frame = frameAt(now, look);
  const { hyperspace } = look.decor.eggs;
  if (hyperspace && now < hyperspaceUntil) return [streaks(hyperspace, frame, width, look)];
  const levels = (overview?.current ?? []).flatMap(({ open, state, changed, clockOffset }) =>
    open && state ? backgroundLevel(state, liveElapsed(state, now - clockOffset), now - (changed ?? 0), look) : []
  );
  const level = levels.reduce((sum, each) => sum + each, 0) / Math.max(1, levels.length);
  const row = backgroundRow({ width, row: 0, seed: hashText(places.join()), frame, level }, look);
  return row === null ? [] : [row];
}

function streaks(text: string, frame: number, width: number, { paint }: Look): string {
  const label = sliceColumns(` ${text} `, width);
  const room = width - displayWidth(label);
  const start = frame * 7 % STREAKS.length;
  const line = STREAKS.repeat(Math.ceil(width / STREAKS.length) + 1).slice(start, start + room);
  return paint.accent(line.slice(0, room >> 1)) + paint.egg(label) + paint.accent(line.slice(room >> 1));
}

/** Picks the mark of a run's health. A blocked run's may spin, but never through a mark that means all is well. */
export function healthMark(entry: RunEntry, now: number, look: Look): string {
  const { health } = entry;
  const { decor, marks } = look;
  const spins = health === "blocked" && decor?.motion && decor.features.holding_spinner;
  const turn = spins ? decor.glyphs.orbit[frameAt(now, look) % decor.glyphs.orbit.length] : undefined;
  return turn?.trim() && turn !== marks.done && turn !== marks.active
    ? turn
    : healthStyle(health, look, entryAssurance(entry)).mark;
}

/** Painted text with the run's egg after it, if there is one and it pushes nothing out of `room`. */
export function withEgg(text: string, room: number, entry: RunEntry, now: number, look: Look): string {
  if (!look.decor || !entry.state || entryAssurance(entry) === "doubted") return text;
  const egg = entry.open ? rowEgg(entry, now, look) : endingEgg(entry.state, look, "watcher");
  return egg && displayWidth(text) + displayWidth(egg) + 3 <= room ? `${text} ${look.paint.egg(`(${egg})`)}` : text;
}
