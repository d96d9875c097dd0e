import { type ParsedState, parseState } from "../state/parse-state.ts";
import type { RunState } from "../state/run-state.ts";
import { readRegularFile } from "../system/files.ts";
import { MAX_FILE_BYTES, pathOf } from "./layout.ts";
import { rebuildState } from "./rebuild.ts";

export function readState(dir: string): ParsedState {
  const { text, problem } = readRegularFile(pathOf(dir, "state"), MAX_FILE_BYTES);
  return text === null ? { state: null, problem } : parseState(text);
}

/** The saved state, or one derived from the rest of the record when that is of no use. */
export function loadState(dir: string): RunState {
  return readState(dir).state ?? rebuildState(dir);
}
