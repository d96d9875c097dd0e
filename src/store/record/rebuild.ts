import { DisplayReader } from "../../model/activity/line-reader.ts";
import { LineSplitter } from "../../base/json/lines.ts";
import type { RunState } from "../../model/state/run-state.ts";
import { Tracker } from "../../model/state/tracker.ts";
import { fileInfo } from "../../base/os/files.ts";
import { identityFromHeader, readHeader } from "./header-file.ts";
import { recordPath } from "./layout.ts";
import { wasCaptured } from "./ending-files.ts";
import { readDisposition } from "./disposition.ts";
import { Tail } from "./tail.ts";

/** From this byte of `display.txt` on, lines were written at this time. */
interface Stretch {
  offset: number;
  ms: number;
}

/** Derives a run's state from the rest of its record. With `timing.txt`, the times are exact too. */
export function rebuildState(dir: string): RunState {
  const header = readHeader(dir);
  const stretches = readStretches(dir);
  const first = stretches.next().value;
  const lastWrite = fileInfo(recordPath(dir, "display"))?.mtime?.getTime() ?? Date.now();
  const startedMs = first?.ms ?? (Date.parse(header.created ?? "") || lastWrite);
  const tracker = new Tracker(identityFromHeader(header), startedMs);
  const reader = new DisplayReader();
  using display = new Tail(recordPath(dir, "display"));

  let ms = startedMs;
  let offset = 0;
  const readUpTo = (end: number): void => {
    for (let bytes; offset < end && (bytes = display.read(end - offset)); offset += bytes.length) {
      for (const activity of reader.push(bytes)) {
        // Without timing, the closing line is the only one that says when it was written.
        if (!first && activity.kind === "end") ms += (activity.elapsedSeconds ?? 0) * 1000;
        tracker.push([activity], ms);
      }
    }
  };
  for (const stretch of stretches) {
    readUpTo(stretch.offset);
    ms = stretch.ms;
  }
  readUpTo(Infinity);
  // Our own recorder ends every tag line; one without its newline was cut short and may say something else.
  if (!first) tracker.push(reader.end(), ms);
  if (tracker.snapshot().status === "ended") {
    tracker.setCapture(wasCaptured(dir) ? "complete" : "failed");
  }
  return { ...tracker.snapshot(), disposition: readDisposition(dir) };
}

function* readStretches(dir: string): Generator<Stretch, undefined> {
  using timing = new Tail(recordPath(dir, "timing"));
  const found: Stretch[] = [];
  const lines = new LineSplitter({
    line(text) {
      const match = /^(\d{1,15}) (\d{1,13})$/.exec(text);
      if (match) found.push({ offset: Number(match[1]), ms: Number(match[2]) });
    },
    tooLong() {},
  });
  for (let bytes; (bytes = timing.read());) {
    lines.push(bytes);
    yield* found.splice(0);
  }
}
