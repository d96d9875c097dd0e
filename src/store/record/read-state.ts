import { type ParsedState, parseState } from "../../model/state/parse-state.ts";
import { readRegularFile } from "../../base/os/files.ts";
import { MAX_FILE_BYTES, recordPath } from "./layout.ts";

export function readState(dir: string): ParsedState {
  const { text, problem } = readRegularFile(recordPath(dir, "state"), MAX_FILE_BYTES);
  return text === null ? { state: null, problem } : parseState(text);
}
