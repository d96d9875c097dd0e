import { asString, type JsonObject } from "../../base/json/narrow.ts";
import { fileInfo } from "../../base/os/files.ts";
import { readNewEntries } from "../interactive/session-file.ts";
import type { TurnState } from "../interactive/turn-state.ts";
import { recall } from "./memory.ts";

export interface SessionNews {
  entries: JsonObject[];
  /** Whether entries that were read earlier have been taken back. */
  wasRewound: boolean;
  /** How long the file has been still, or 0 if there is more to read. */
  stillMs: number;
}

/**
 * Reads what the session file has gained; null if there is no file. To rewind, as Esc before the first word of a reply
 * does, Copilot puts a new file in its place and writes no `abort`.
 */
export function readSession(talk: TurnState): SessionNews | null {
  const file = talk.transcript && fileInfo(talk.transcript.path);
  if (!talk.transcript || !file) return null;
  const memory = recall(talk);
  const isReplaced = file.size < talk.transcript.offset || (memory.inode ?? file.ino) !== file.ino;
  const transcript = { ...talk.transcript };
  const { entries, wasRewound } = isReplaced
    ? readAgain(transcript, memory.last)
    : { entries: readNewEntries({ transcript }), wasRewound: false };
  const after = fileInfo(transcript.path);
  // It was replaced during the read, which the next look will see.
  if (after?.ino !== file.ino) return { entries: [], wasRewound: false, stillMs: 0 };
  talk.transcript = transcript;
  memory.inode = file.ino;
  const last = entries.at(-1);
  if (last) memory.last = { id: asString(last.id), ms: timeOf(last) || memory.last.ms };
  const stillMs = after.size === transcript.offset ? Math.abs(Date.now() - (after.mtime?.getTime() ?? 0)) : 0;
  return { entries, wasRewound, stillMs };
}

/** Reads a new file from its start, and gives what follows the last entry that was read from the old one. */
function readAgain(
  transcript: NonNullable<TurnState["transcript"]>,
  last: { id: string | null; ms: number },
): Omit<SessionNews, "stillMs"> {
  let entries: JsonObject[] = [];
  let isFound = false;
  transcript.offset = 0;
  for (let before = -1; before !== transcript.offset;) {
    before = transcript.offset;
    for (const entry of readNewEntries({ transcript })) {
      if (entry.id === last.id) [entries, isFound] = [[], true];
      else if (isFound || timeOf(entry) > last.ms) entries.push(entry);
    }
  }
  return { entries, wasRewound: !isFound && last.id !== null };
}

function timeOf(entry: JsonObject): number {
  return Date.parse(asString(entry.timestamp) ?? "");
}
