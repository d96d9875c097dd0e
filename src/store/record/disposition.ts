// What became of a run's work. It is the one thing that is added to a record after its end.
import * as v from "valibot";
import { isObject, tryParse } from "../../base/json/narrow.ts";
import { readRegularFile, replaceFile } from "../../base/os/files.ts";
import { inertJson } from "../../base/text/sanitise.ts";
import { type Disposition, stateSchema, timestamp } from "../../model/state/run-state.ts";
import { MAX_FILE_BYTES, recordPath } from "./layout.ts";

export function readDisposition(dir: string): Disposition | null {
  const { text } = readRegularFile(recordPath(dir, "disposition"), 64 * 1024);
  return v.parse(stateSchema.entries.disposition, tryParse(text ?? ""));
}

/** Saves it in a file of its own, for a rebuild, and in the state, for readers. The run must be over. */
export function saveDisposition(dir: string, known: Partial<Disposition>): void {
  const disposition = v.parse(stateSchema.entries.disposition, { ...known, at: timestamp(Date.now()) });
  replaceFile(recordPath(dir, "disposition"), `${inertJson(disposition)}\n`);
  // Not through the schema, which would drop the keys of a later release.
  const state = tryParse(readRegularFile(recordPath(dir, "state"), MAX_FILE_BYTES).text ?? "");
  if (isObject(state)) replaceFile(recordPath(dir, "state"), `${inertJson({ ...state, disposition })}\n`);
}
