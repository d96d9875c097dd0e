// Finding a line anywhere in a display, a chunk at a time.

import { lineBody } from "../../../model/activity/encode.ts";
import { parseSourceLine } from "./blocks.ts";
import type { RecordReader } from "./record-reader.ts";
import { LONGEST_LINE, type SourceLine, sourceLines } from "./source-lines.ts";

/** A line that begins in a chunk is read whole, along with enough before it to tell where it begins. */
const OVERLAP = LONGEST_LINE + 1;
const LARGEST_CHUNK = 1024 * 1024 - 2 * OVERLAP;
/** Most matches are near, so the first read is small. */
const FIRST_CHUNK = 64 * 1024;
const UNDRAWN = ["usage", "asked", "answered"];

export interface LineQuery {
  pattern: RegExp;
  backwards: boolean;
  signal: AbortSignal;
  /** Told the size of each chunk that held no match. */
  passed(bytes: number): void;
}

/** Matches the text as typed, in either case unless it has a capital. */
export function compileQuery(query: string): RegExp {
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), query === query.toLowerCase() ? "giu" : "gu");
}

/** The offset of the first matching line that begins in `[low, high)`, or of the last one when going backwards. */
export async function findLine(
  reader: RecordReader,
  low: number,
  high: number,
  scan: LineQuery,
): Promise<number | null> {
  const { pattern, backwards, signal } = scan;
  const decoder = new TextDecoder();
  for (let chunk = FIRST_CHUNK; low < high && !signal.aborted; chunk = Math.min(LARGEST_CHUNK, chunk * 4)) {
    const from = backwards ? Math.max(low, high - chunk) : low;
    const to = Math.min(high, from + chunk);
    const start = Math.max(0, from - OVERLAP);
    const part = await reader.read("display", start, to + OVERLAP - start);
    if (!part) throw new Error("the output is gone");
    if (decoder.decode(part.bytes).search(pattern) >= 0) {
      const lines = sourceLines({ start, ...part }).filter(({ offset }) => offset >= from && offset < to);
      const found = (backwards ? lines.reverse() : lines).find((line) => matches(line, pattern));
      if (found) return found.offset;
    }
    if (backwards) high = from;
    else low = to;
    scan.passed(to - from);
    // A local read never leaves the microtask queue, so without this no key would be heard until the scan ended.
    await new Promise((resolve) => setTimeout(resolve));
  }
  return null;
}

/** Whether what is drawn of a line matches: not its tag, nor the lines that are there for the tracker. */
function matches(line: SourceLine, pattern: RegExp): boolean {
  if (line.text.search(pattern) < 0) return false;
  const activity = parseSourceLine(line);
  if (UNDRAWN.includes(activity.kind)) return false;
  if (activity.kind === "text" || activity.kind === "todo") return activity.text.search(pattern) >= 0;
  return lineBody(activity).search(pattern) >= 0;
}
