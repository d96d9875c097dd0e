import type { TurnState } from "./turn-state.ts";
import { isObject, type JsonObject, tryParse } from "../../base/json/narrow.ts";
import { readPart } from "../../base/os/files.ts";

const READ_BYTES = 4 * 1024 * 1024;
const NEWLINE = 10;

/** Reads the whole lines of JSON that an agent's file of its session has gained, and moves its offset past them. */
export function readNewEntries({ transcript }: Pick<TurnState, "transcript">): JsonObject[] {
  const part = transcript && readPart(transcript.path, transcript.offset, READ_BYTES);
  if (!transcript || !part) return [];
  // A line that fills the whole read is passed over.
  const length = part.bytes.lastIndexOf(NEWLINE) + 1 || (part.bytes.length === READ_BYTES ? READ_BYTES : 0);
  transcript.offset = Math.min(transcript.offset + length, part.size);
  return new TextDecoder().decode(part.bytes.subarray(0, length)).split("\n").map(tryParse).filter(isObject);
}
