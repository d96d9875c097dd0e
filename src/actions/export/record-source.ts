// The parts of a record that a transcript is made from, read in pieces on any machine.

import { EventReader } from "../../agents/decode/event-reader.ts";
import { joinEnds, MAX_KEPT } from "../../agents/full-text/clipped-text.ts";
import { FullText } from "../../agents/full-text/full-text.ts";
import { readFullText } from "../../agents/full-text/read-full-text.ts";
import { concat } from "../../base/json/lines.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { collectGarbageIfDue } from "../../base/system/collect-garbage.ts";
import { formatBytes } from "../../base/text/units.ts";
import type { ReadableFile } from "../../monitor/machine.ts";
import type { RunMonitor } from "../../monitor/run-monitor.ts";
import { MAX_TRANSCRIPT } from "./transcript.ts";

/** Each read of another machine costs a round trip. */
const PIECE_BYTES = { here: 256 * 1024, elsewhere: 4 * 1024 * 1024 };

export function tooLarge({ dir }: RunMonitor): UserError {
  return new UserError(
    `this run is too large to export: a transcript holds at most ${formatBytes(MAX_TRANSCRIPT)} of text. ` +
      `Its files, which are not redacted, are in ${quoted(dir)}.`,
    1,
  );
}

/** Hands over a file as far as it reached at the first look, so that a busy run is not chased. False if it is missing. */
async function readPieces(
  run: RunMonitor,
  file: ReadableFile,
  take: (bytes: Uint8Array, size: number) => void,
): Promise<boolean> {
  const piece = run.machine.remote ? PIECE_BYTES.elsewhere : PIECE_BYTES.here;
  for (let offset = 0, size = Infinity; offset < size;) {
    const part = await run.machine.read(run.dir, file, offset, Math.min(piece, size - offset));
    if (!part) return false;
    if (part.bytes.length === 0) break;
    size = Math.min(size, part.size);
    offset += part.bytes.length;
    take(part.bytes, size);
    collectGarbageIfDue();
  }
  return true;
}

/** Null when it is missing. Throws at once when it is more than a transcript holds. */
export async function readWhole(run: RunMonitor, file: ReadableFile): Promise<Uint8Array | null> {
  const pieces: Uint8Array[] = [];
  const exists = await readPieces(run, file, (bytes, size) => {
    if (size > MAX_TRANSCRIPT) throw tooLarge(run);
    pieces.push(bytes);
  });
  return exists ? concat(pieces) : null;
}

/** However long the events are, only what a transcript shows of them is held. */
export async function readEvents(run: RunMonitor, room: number): Promise<FullText> {
  const full = new FullText();
  const events = new EventReader({ event: (event) => (readFullText(event, full), true), skipped() {} });
  await readPieces(run, "events", (bytes) => {
    events.push(bytes);
    if (full.size > room) throw tooLarge(run);
  });
  events.end();
  return full;
}

/** A log, or its two ends. */
export async function readLog(run: RunMonitor, file: ReadableFile): Promise<{ text: string; clipped: boolean }> {
  const decode = (bytes?: Uint8Array): string => new TextDecoder().decode(bytes);
  const start = await run.machine.read(run.dir, file, 0, MAX_KEPT);
  if (!start || start.size <= MAX_KEPT) return { text: decode(start?.bytes), clipped: false };
  const end = await run.machine.read(run.dir, file, -MAX_KEPT / 2, MAX_KEPT / 2);
  return {
    text: joinEnds(decode(start.bytes.subarray(0, MAX_KEPT / 2)), decode(end?.bytes), start.size),
    clipped: true,
  };
}

/** From each byte of the display on, the seconds since the start at which it was written. */
export async function readTiming(run: RunMonitor): Promise<{ offset: number; seconds: number }[]> {
  const part = await run.machine.read(run.dir, "timing", 0, MAX_TRANSCRIPT);
  const stretches: { offset: number; seconds: number }[] = [];
  if (!part || part.size > MAX_TRANSCRIPT) return stretches;
  let startMs: number | undefined;
  for (const [, offset, ms] of new TextDecoder().decode(part.bytes).matchAll(/^(\d{1,15}) (\d{1,13})\n/gm)) {
    const seconds = Math.max(0, Math.floor((Number(ms) - (startMs ??= Number(ms))) / 1000));
    if (seconds !== stretches.at(-1)?.seconds) stretches.push({ offset: Number(offset), seconds });
  }
  return stretches;
}
