import type { FilePart } from "../../../monitor/machine.ts";

/** Some of the bytes of a display. */
export interface Excerpt extends FilePart {
  /** Where in the file the bytes begin. */
  start: number;
}

export interface SourceLine {
  offset: number;
  /** Untrusted, and without its newline. */
  text: string;
  /** Whether this is a later piece of a giant line, and so never a tag line. */
  continued: boolean;
}

/** A giant line is cut at multiples of this many bytes, so that every excerpt cuts it in the same places. */
export const PIECE = 16_384;
/** No line or piece is longer than this. */
export const LONGEST_LINE = 2 * PIECE + 4;

const NEWLINE = 10;
const decoder = new TextDecoder();

/** The lines that lie wholly in an excerpt, and the file's unfinished last line. */
export function sourceLines({ start, bytes, size }: Excerpt): SourceLine[] {
  const lines: SourceLine[] = [];
  let continued = false;
  for (let from = 0; from < bytes.length;) {
    let cut: number = Math.ceil((start + from + PIECE - (continued ? 3 : 0)) / PIECE) * PIECE - start;
    for (let extra = 0; extra < 3 && isInsideCharacter(bytes[cut]); extra++) cut++;
    const newline = bytes.subarray(from, cut + 1).indexOf(NEWLINE);
    const to = newline < 0 ? cut : from + newline;
    const unfinished = to >= bytes.length;
    if (unfinished && start + bytes.length < size) break;
    if (from > 0 || start === 0) {
      const line = bytes.subarray(from, to);
      // Streaming holds back a character that is only half written.
      const text = unfinished ? new TextDecoder().decode(line, { stream: true }) : decoder.decode(line);
      lines.push({ offset: start + from, text, continued });
    }
    continued = newline < 0;
    from = continued ? to : to + 1;
  }
  return lines;
}

function isInsideCharacter(byte: number | undefined): boolean {
  return byte !== undefined && (byte & 0xc0) === 0x80;
}
