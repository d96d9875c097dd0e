import { type Heartbeat, recorderStatus } from "../../model/health/heartbeat.ts";
import { hostIdentity } from "../../base/processes/host-identity.ts";
import { systemTable } from "../../base/processes/process-table.ts";
import { readHeartbeat } from "../../store/record/status-files.ts";

/** A record's heartbeat, with what has become of the process that it names. */
export function findRecorder(dir: string): { beat: Heartbeat; status: ReturnType<typeof recorderStatus> } | null {
  const beat = readHeartbeat(dir)?.beat;
  return beat ? { beat, status: recorderStatus(beat, hostIdentity(), systemTable.get) } : null;
}

/** Signals a record's recorder, but only the very process that its heartbeat names. Returns whether it did. */
export function signalRecorder(dir: string, signal: Deno.Signal): boolean {
  const recorder = findRecorder(dir);
  if (recorder?.status !== "alive" && recorder?.status !== "suspended") return false;
  try {
    Deno.kill(recorder.beat.pid, signal);
    return true;
  } catch {
    return false;
  }
}

/** Tells a recorder to look in its inbox now rather than at its next beat. */
export function wakeRecorder(dir: string): void {
  signalRecorder(dir, "SIGCONT");
}
