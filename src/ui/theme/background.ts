import type { RunState } from "../../model/state/run-state.ts";
import type { Decor, Look } from "./look.ts";

const TRAILS_FULL_S = 6 * 3600;
const METERS_FADE_MS = 10_000;

/** Everything that a background row depends on, so that redraws match. */
export interface Scene {
  width: number;
  row: number;
  seed: number;
  /** Advances only in a loud watcher. */
  frame: number;
  /** From 0 to 1; see `backgroundLevel`. */
  level: number;
}

/** One painted row of scenery, exactly `width` columns; null when the look has none. */
export function backgroundRow(scene: Scene, { decor, paint }: Look): string | null {
  if (!decor || decor.background.kind === "none" || decor.glyphs.sky.length === 0) return null;
  const draw = { stars, trails, grid, meters, belt }[decor.background.kind];
  return paint.sky(Array.from({ length: scene.width }, (_, column) => draw(column, scene, decor)).join(""));
}

/** What the scenery says about a run. `changedMsAgo` is the age of its state. */
export function backgroundLevel(
  state: RunState | null,
  elapsed: number,
  changedMsAgo: number,
  { decor }: Look,
): number {
  const { done = 0, total = 0 } = state?.todo_counts ?? {};
  const levels = {
    trails: elapsed / TRAILS_FULL_S,
    meters: 1 - changedMsAgo / METERS_FADE_MS,
    belt: total && done / total,
  };
  const kind = decor?.background.kind;
  return kind === "trails" || kind === "meters" || kind === "belt" ? Math.min(1, Math.max(0, levels[kind])) : 0;
}

/** A well-mixed number for a cell. */
function noise(...parts: number[]): number {
  let hash = 0x9e3779b9;
  for (const part of parts) {
    hash = Math.imul(hash ^ part, 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    hash ^= hash >>> 16;
  }
  return hash >>> 0;
}

function starAt(column: number, { row, seed }: Scene, density: number): number | null {
  return noise(seed, row, column) % density === 0 ? noise(column, row, seed, 1) : null;
}

function stars(column: number, scene: Scene, { background, glyphs: { sky }, features }: Decor): string {
  const star = starAt(column, scene, background.density);
  if (star === null) return " ";
  const twinkles = features.twinkle && (star >>> 8) % 3 === 0;
  return sky[(star + (twinkles ? scene.frame : 0)) % sky.length]!;
}

function trails(column: number, scene: Scene, { background: { density }, glyphs: { sky, field } }: Decor): string {
  const star = starAt(column - scene.frame, scene, density);
  if (star !== null) return sky[star % sky.length]!;
  for (let ahead = Math.floor(6 * scene.level) + 1; ahead > 0; ahead--) {
    if (starAt(column + ahead - scene.frame, scene, density) !== null) return field[0]!;
  }
  return " ";
}

function grid(column: number, { row }: Scene, { background: { density }, glyphs: { sky } }: Decor): string {
  const place = column % (2 * density);
  if (row % 2 === 1) return place === 0 ? sky[0]! : " ";
  return place === 0 ? sky[1] ?? sky[0]! : place === density ? sky[0]! : " ";
}

function meters(column: number, { row, seed, frame, level }: Scene, { glyphs: { field } }: Decor): string {
  if (column % 2 === 1) return " ";
  const height = 0.55 * level + 0.45 * (noise(seed, row, column, frame) / 2 ** 32);
  return field[Math.floor(height * field.length)]!;
}

function belt(
  column: number,
  { width, frame, level }: Scene,
  { background: { density }, glyphs: { sky, field } }: Decor,
): string {
  if ((column - frame) % density !== 0) return field[0]!;
  return column < level * width ? sky[1] ?? sky[0]! : sky[0]!;
}
