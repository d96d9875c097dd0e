import type { Activity, Tag } from "../../model/activity/activity.ts";
import { LineReader } from "../../model/activity/line-reader.ts";

export type Voice = "say" | "think";

const MAX_HELD_SPACE = 4096;

/**
 * Writes an agent's words, whole or as deltas, with the same result either way: blank messages give nothing, trailing
 * newlines become one, and `[think]` and `[say]` mark where reasoning starts and ends.
 */
export class Prose {
  readonly #readers: Record<Voice, LineReader> = {
    say: new LineReader(new Set<Tag>(["metric", "stage"])),
    think: new LineReader(new Set()),
  };
  #voice: Voice = "say";
  /** Whether a reader of the lines so far would take the next prose as reasoning. */
  #readAsReasoning = false;
  #begun = false;
  #heldSpace = "";

  write(voice: Voice, piece: string, out: Activity[]): void {
    if (voice !== this.#voice) this.endMessage(out);
    this.#voice = voice;
    const text = this.#heldSpace + piece;
    let end = this.#begun || text.trim() !== "" ? text.length : 0;
    while (end > 0 && (text[end - 1] === "\n" || text[end - 1] === "\r")) end--;
    const reader = this.#readers[voice];
    // The newline that ends a line goes out at once; further ones wait to see whether anything follows them.
    const endsLine = end > 0 || reader.midLine ? text.indexOf("\n", end) : -1;
    if (endsLine >= 0) end = endsLine + 1;
    this.#heldSpace = text.slice(end, end + MAX_HELD_SPACE);
    if (end === 0) return;

    if (this.#readAsReasoning !== (voice === "think") || (voice === "think" && !this.#begun)) out.push({ kind: voice });
    this.#readAsReasoning = voice === "think";
    this.#begun = true;
    reader.push(text.slice(0, end), out);
  }

  endMessage(out: Activity[]): void {
    this.#readers[this.#voice].endLine(out);
    this.#begun = false;
    this.#heldSpace = "";
  }

  /** Makes way for a tag line, which starts on a fresh line and ends any reasoning. */
  interrupt(out: Activity[]): void {
    this.endMessage(out);
    this.#readAsReasoning = false;
  }
}
