import { sanitise, sanitiseLine } from "../base/text/sanitise.ts";

const MOST_LINES = 3;
const MOST_LENGTH = 236;

/** The end of a failed worker's stderr as one line. Stack frames are left out: the message is above them. */
export function summariseStderr(stderr: string): string | null {
  const lines = sanitise(stderr).split("\n").map((line) => sanitiseLine(line).trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !/^at .*(:\d+\)?|\))( \{)?$/.test(line));
  let words = lines.pop();
  if (words === undefined) return null;
  for (const line of lines.slice(1 - MOST_LINES).reverse()) {
    if (line.length + words.length >= MOST_LENGTH) break;
    words = `${line} ${words}`;
  }
  return words;
}
