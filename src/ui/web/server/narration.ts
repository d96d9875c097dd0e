// A piece of a run's display. However large the file is, no more than one piece is read.
import { DisplayReader } from "../../../model/activity/line-reader.ts";
import type { Machine } from "../../../monitor/machine.ts";
import type { PageNarration } from "../run-protocol.ts";

const PIECE_BYTES = 48 * 1024;
const NEWLINE = 10;

/** What follows `after`, or precedes `before`. With neither, or from too far behind, the end. Null without a display. */
export async function readNarration(
  machine: Machine,
  dir: string,
  { after, before }: { after?: number; before?: number },
): Promise<PageNarration | null> {
  if (after !== undefined) {
    const part = await machine.read(dir, "display", after, PIECE_BYTES);
    if (part && after <= part.size && part.size - after <= PIECE_BYTES) return parse(part.bytes, after);
  }
  const offset = before === undefined ? -PIECE_BYTES : Math.max(0, before - PIECE_BYTES);
  const part = await machine.read(dir, "display", offset, before === undefined ? PIECE_BYTES : before - offset);
  if (!part) return null;
  const start = offset < 0 ? Math.max(0, part.size + offset) : offset;
  if (start === 0) return parse(part.bytes, 0);
  const cut = part.bytes.subarray(0, -1).indexOf(NEWLINE) + 1;
  if (cut > 0) return parse(part.bytes.subarray(cut), start + cut);
  // All of it is the middle of one line, which is prose whatever it looks like.
  const endsLine = part.bytes.at(-1) === NEWLINE;
  const reader = new DisplayReader();
  const activities = [...reader.push(new TextEncoder().encode("…")), ...reader.push(part.bytes)];
  return endsLine || before !== undefined
    ? { start, end: start + part.bytes.length, activities, unfinished: [] }
    : { start, end: start, activities: [], unfinished: activities };
}

function parse(bytes: Uint8Array, start: number): PageNarration {
  const whole = bytes.lastIndexOf(NEWLINE) + 1;
  const reader = new DisplayReader();
  const activities = reader.push(bytes.subarray(0, whole));
  return { start, end: start + whole, activities, unfinished: reader.push(bytes.subarray(whole)) };
}
