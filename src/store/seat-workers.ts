// Who each seat's latest worker is. It is kept outside the record, as a worker can outlive both that and its recorder.
import { PRIVATE_FOLDER, readRegularFile, removeQuietly, replaceFile } from "../base/os/files.ts";
import { homeFolder, MAX_FILE_BYTES, recordPath } from "./record/layout.ts";

/** Reads as a record with nothing but an early heartbeat. */
export function seatWorkerFolder(name: string): string {
  return `${homeFolder()}/fleet/workers/${name}`;
}

/** Drops the copy when its run ends, so that only a crash leaves one behind. */
export function forgetSeatWorker(name: string): void {
  removeQuietly(recordPath(seatWorkerFolder(name), "heartbeat"));
}

/** Copies the heartbeat of a seat's run that has just started. Never throws, since the record itself still tells. */
export function saveSeatWorker(name: string, record: string): void {
  const { text } = readRegularFile(recordPath(record, "heartbeat"), MAX_FILE_BYTES);
  if (text === null) return;
  try {
    Deno.mkdirSync(seatWorkerFolder(name), { recursive: true, mode: PRIVATE_FOLDER });
    replaceFile(recordPath(seatWorkerFolder(name), "heartbeat"), text);
  } catch {
    // The seat has started all the same.
  }
}
