import { type Heartbeat, type RecorderStatus } from "../../model/health/heartbeat.ts";
import { checkRecorder } from "../../store/record/recorder-lock.ts";
import { readHeartbeat } from "../../store/record/status-files.ts";

/** A record's heartbeat, with what has become of the process that it names. */
export function findRecorder(dir: string): { beat: Heartbeat; status: RecorderStatus } | null {
  const beat = readHeartbeat(dir)?.beat;
  return beat ? { beat, status: checkRecorder(dir, beat) } : null;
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
