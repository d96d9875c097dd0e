// How each seat's latest run ended. It is kept outside the records, so that deleting one never runs a task again.
import { PRIVATE_FOLDER, readRegularFile, removeQuietly, replaceFile } from "../base/os/files.ts";
import { homeFolder, isRunName, MAX_FILE_BYTES, recordPath } from "./record/layout.ts";

/** Holds a folder for each seat, which reads as a record with nothing but its last state. */
export function seatEndingsFolder(): string {
  return `${homeFolder()}/fleet/ended`;
}

/** Copies the state of a seat's run that has ended. `state` stands in for a record that has none. Never throws. */
export function saveSeatEnding(name: string, record: string, state: string | null = null): void {
  const text = state ?? readRegularFile(recordPath(record, "state"), MAX_FILE_BYTES).text;
  if (text === null || !isRunName(name)) return;
  try {
    const dir = `${seatEndingsFolder()}/${name}`;
    if (readRegularFile(recordPath(dir, "state"), MAX_FILE_BYTES).text === text) return;
    Deno.mkdirSync(dir, { recursive: true, mode: PRIVATE_FOLDER });
    replaceFile(recordPath(dir, "header"), '{"seat":true}\n');
    replaceFile(recordPath(dir, "state"), text);
  } catch {
    // The next `fleet up` tries again.
  }
}

export function forgetSeatEnding(name: string): void {
  removeQuietly(recordPath(`${seatEndingsFolder()}/${name}`, "state"));
}
