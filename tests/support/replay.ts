/** Puts bytes through the renderer and the tracker, as the recorder does, with no process and no files. */
import type { Activity } from "../../src/model/activity/activity.ts";
import { encode } from "../../src/model/activity/encode.ts";
import { DisplayReader } from "../../src/model/activity/line-reader.ts";
import { createRenderer } from "../../src/agents/decode/create-renderer.ts";
import type { RenderOptions } from "../../src/agents/decode/renderer.ts";
import { UNKNOWN_IDENTITY } from "../../src/model/state/run-state.ts";
import { Tracker } from "../../src/model/state/tracker.ts";

export const bytesOf = (text: string) => new TextEncoder().encode(text);

export function replay(format: string, chunks: Uint8Array[], options: RenderOptions = {}) {
  const renderer = createRenderer(format, options);
  const activities: Activity[] = [...chunks.flatMap((chunk) => renderer.push(chunk)), ...renderer.end()];
  const display = encode(activities);
  return { activities, display, lines: display.split("\n").slice(0, -1), state: stateOf(display), renderer };
}

/** Renders events given as values, or as strings for lines that are not JSON. */
export function renderEvents(format: string, events: unknown[], options: RenderOptions = {}) {
  const lines = events.map((event) => `${typeof event === "string" ? event : JSON.stringify(event)}\n`);
  return replay(format, [bytesOf(lines.join(""))], options);
}

export function stateOf(display: string) {
  const tracker = new Tracker(UNKNOWN_IDENTITY, 0);
  tracker.push(new DisplayReader().push(bytesOf(display)), 0);
  return tracker.snapshot();
}

/** Cuts bytes into pieces of the given sizes, over and over. */
export function cutUp(bytes: Uint8Array, sizes: number[]): Uint8Array[] {
  const pieces = [];
  for (let at = 0; at < bytes.length; at += pieces.at(-1)!.length) {
    pieces.push(bytes.subarray(at, at + sizes[pieces.length % sizes.length]!));
  }
  return pieces;
}
