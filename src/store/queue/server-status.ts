import { QUEUE_SERVER_FOLDER, runsFolder } from "../record/layout.ts";
import { checkRecorder } from "../record/recorder-lock.ts";
import { readHeartbeat } from "../record/status-files.ts";

/** It holds a lock and a heartbeat there, as a recorder does in its record. */
export function serverFolder(): string {
  return `${runsFolder()}/${QUEUE_SERVER_FOLDER}`;
}

export function serverLives(): boolean {
  const beat = readHeartbeat(serverFolder())?.beat;
  return beat !== undefined && ["alive", "suspended", "locked"].includes(checkRecorder(serverFolder(), beat));
}
