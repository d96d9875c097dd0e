// The small files that say how a run stands: its heartbeat, its state and its requests.

import { type ParsedState, parseState } from "../../model/state/parse-state.ts";
import { fileInfo, readRegularFile, removeQuietly, replaceFile } from "../../base/os/files.ts";
import { MAX_FILE_BYTES, recordPath } from "./layout.ts";
import { type LoggedRequest, parseRequestLog } from "../../model/state/requests.ts";
import { beatTime, type Heartbeat, MAX_HEARTBEAT_BYTES, parseHeartbeat } from "../../model/health/heartbeat.ts";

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
  return beat && { beat, modified: beatTime(beat, info!.mtime?.getTime() ?? 0) };
}

export function removeHeartbeat(dir: string): void {
  removeQuietly(recordPath(dir, "heartbeat"));
}

export function readState(dir: string): ParsedState {
  const { text, problem } = readRegularFile(recordPath(dir, "state"), MAX_FILE_BYTES);
  return text === null ? { state: null, problem } : parseState(text);
}

export function readRequestLog(dir: string): LoggedRequest[] {
  return parseRequestLog(readRegularFile(recordPath(dir, "requests"), MAX_FILE_BYTES).text);
}
