import { type Heartbeat, MAX_HEARTBEAT_BYTES, parseHeartbeat } from "../../model/health/heartbeat.ts";
import { fileInfo, readRegularFile, removeQuietly, replaceFile } from "../../base/os/files.ts";
import { recordPath } from "./layout.ts";

export function writeHeartbeat(dir: string, beat: Heartbeat): void {
  try {
    replaceFile(recordPath(dir, "heartbeat"), `${JSON.stringify(beat)}\n`);
  } catch {
    // Readers will see that the heartbeat has stopped, which is the truth.
  }
}

export function readHeartbeat(dir: string): { beat: Heartbeat; modified: number } | null {
  const path = recordPath(dir, "heartbeat");
  const info = fileInfo(path);
  const beat = parseHeartbeat(readRegularFile(path, MAX_HEARTBEAT_BYTES, info).text ?? "");
  return beat && { beat, modified: info!.mtime?.getTime() ?? 0 };
}

export function removeHeartbeat(dir: string): void {
  removeQuietly(recordPath(dir, "heartbeat"));
}
