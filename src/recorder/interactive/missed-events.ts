// A hook that cannot write leaves the state behind the truth. The heartbeat says so until an event is recorded again.

import { readHeartbeat } from "../../store/record/status-files.ts";
import { recordPath } from "../../store/record/layout.ts";
import { releaseReserve } from "../../store/record/ending-files.ts";
import { fileInfo, replaceFile } from "../../base/os/files.ts";

/** Says in the heartbeat that an event was lost, by whatever kind of write still works. Never throws. */
export function markMissed(dir: string, cause: string): void {
  const beat = readHeartbeat(dir)?.beat;
  if (!beat?.stand_in) return;
  const path = recordPath(dir, "heartbeat");
  const text = `${JSON.stringify({ ...beat, stand_in: { ...beat.stand_in, missed: cause } })}\n`;
  try {
    releaseReserve(dir);
    replaceFile(path, text);
  } catch {
    try {
      // This needs no writable folder. If it only empties the file, that too is no longer calm.
      Deno.writeTextFileSync(path, text);
    } catch {
      // Nothing can be written at all.
    }
  }
}

/** Why an event was lost since the last one that was recorded, if one was. */
export function readMissed(dir: string): string | undefined {
  const beat = readHeartbeat(dir)?.beat;
  return beat
    ? beat.stand_in?.missed
    : fileInfo(recordPath(dir, "heartbeat"))?.size === 0
    ? "a write failed"
    : undefined;
}
