import { recorderStatus } from "../health/heartbeat.ts";
import { thisPlace } from "../processes/place.ts";
import { systemTable } from "../processes/process-table.ts";
import { readHeartbeat } from "../record/heartbeat-file.ts";

/** Signals a record's recorder, but only the very process that its heartbeat names. Returns whether it did. */
export function signalRecorder(dir: string, signal: Deno.Signal): boolean {
  const beat = readHeartbeat(dir)?.beat;
  if (!beat || !["alive", "suspended"].includes(recorderStatus(beat, thisPlace(), systemTable.get))) return false;
  try {
    Deno.kill(beat.pid, signal);
    return true;
  } catch {
    return false;
  }
}

/** Tells a recorder to look in its inbox now rather than at its next beat. */
export function knock(dir: string): void {
  signalRecorder(dir, "SIGCONT");
}
