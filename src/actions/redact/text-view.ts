import type { Finding } from "./finding.ts";

/** `replace` holds all of its matches at once, so it is given a piece at a time, cut where no escape can be. */
const PIECE = 64 * 1024;
const PAST_ESCAPES = /[^\\]{5}/g;

type Reader = (match: string, group: string | undefined) => string;

/** A text with each match of a pattern replaced, in which secrets are easier to find, and the way back to the original. */
export class TextView {
  readonly text: string;
  readonly #original: string;
  readonly #pattern: RegExp;
  readonly #read: Reader;

  /** `pattern` has one group, and `read` gives at most one character for a match. */
  constructor(original: string, pattern: RegExp, read: Reader) {
    const pieces: string[] = [];
    for (let from = 0, to; from < original.length; from = to) {
      PAST_ESCAPES.lastIndex = from + PIECE;
      to = PAST_ESCAPES.test(original) ? PAST_ESCAPES.lastIndex : original.length;
      pieces.push(original.slice(from, to).replace(pattern, read));
    }
    this.text = pieces.join("");
    this.#original = original;
    this.#pattern = pattern;
    this.#read = read;
  }

  /** The same findings, with their places in the original. */
  locate<Found extends Finding>(findings: readonly Found[]): Found[] {
    const wanted = [...new Set(findings.flatMap(({ start, end }) => [start, end - 1]))].sort((a, b) => a - b);
    const places = new Map<number, [start: number, end: number]>();
    let [next, shift] = [0, 0];
    const passUpTo = (limit: number): void => {
      for (let at; (at = wanted[next] ?? Infinity) + shift < limit; next++) {
        places.set(at, [at + shift, at + shift + 1]);
      }
    };
    for (const match of this.#original.matchAll(this.#pattern)) {
      if (next === wanted.length) break;
      passUpTo(match.index);
      const kept = this.#read(match[0], match[1]).length;
      if (kept > 0 && wanted[next] === match.index - shift) {
        places.set(wanted[next++]!, [match.index, match.index + match[0].length]);
      }
      shift += match[0].length - kept;
    }
    passUpTo(Infinity);
    return findings.map((each) => ({ ...each, start: places.get(each.start)![0], end: places.get(each.end - 1)![1] }));
  }
}
