import {
  type Fingerprint,
  type Hasher,
  type Hashers,
  LAYOUT,
  makeHashers,
  needsKey,
  readLayout,
  roll,
  SHORTEST,
  takeFingerprints,
} from "../../model/secrets/fingerprint.ts";
import type { Finding } from "./finding.ts";
import { TextView } from "./text-view.ts";

/** A value shorter than this counts only as a word of its own: its letters may well be part of another. */
const SHORT_VALUE = 10;
const WORD_BREAK = /[\s"'`]|\\+[nrt"]/;
const MAX_LEARNT = 200;
const MAX_REMEMBERED = 4096;

/** Fingerprints, with the means to check them. */
export interface KnownValues {
  hashers: Hashers;
  values: readonly Fingerprint[];
}

type Match = Finding & { print: Fingerprint };

/** Where the values stand in a text, whole or in part, however they are wrapped or escaped. */
export function findKnownValues(text: string, known: readonly KnownValues[]): Finding[] {
  if (known.every(({ values }) => values.length === 0)) return [];
  const view = new TextView(text, LAYOUT, readLayout);
  const matches = known.flatMap(({ hashers: { salted, keyed }, values }) => [
    ...scan(view.text, salted, values.filter(({ length }) => !needsKey(length))),
    ...keyed ? scan(view.text, keyed, values.filter(({ length }) => needsKey(length))) : [],
  ]);
  const located = view.locate(matches);
  const wholes = located.filter(({ print }) => print.part === "whole");
  const [starts, ends] = [new Set(wholes.map(({ start }) => start)), new Set(wholes.map(({ end }) => end))];
  const pieces = located.filter(({ print: { part }, start, end }) =>
    part === "tail" ? !ends.has(end) : !starts.has(start)
  );
  return [...wholes, ...pieces].flatMap((match) => widen(match, text) ?? []);
}

/** What rules have found, so that it is also known where no rule fits: without its label, or cut short. */
export function learnValues(text: string, findings: readonly Finding[]): KnownValues {
  const hashers = makeHashers(crypto.randomUUID(), "");
  const kinds = new Map(findings.map(({ start, end, kind }) => [text.slice(start, end), kind]));
  const values = [...kinds].filter(([value]) => /\d|[a-z][A-Z].*[a-z][A-Z]/.test(value)).slice(0, MAX_LEARNT)
    .flatMap(([value, name]) => takeFingerprints({ name, value }, hashers));
  return { hashers, values: values.filter(({ part, length }) => part !== "whole" || length >= SHORT_VALUE) };
}

function scan(text: string, hasher: Hasher, prints: readonly Fingerprint[]): Match[] {
  if (prints.length === 0) return [];
  const byHint = Map.groupBy(prints, ({ hint }) => hint);
  const isHint = new Uint8Array(2 ** 16);
  for (const hint of byHint.keys()) isHint[hint] = 1;
  // Text that repeats itself would otherwise be hashed at every character.
  const digests = new Map<string, string>();
  const matches: Match[] = [];
  for (let at = 0, rolled = 0; at < text.length; at++) {
    const hint = hasher.hint(rolled = roll(rolled, text.charCodeAt(at)));
    if (isHint[hint] === 0 || at + 1 < SHORTEST) continue;
    const start = at + 1 - SHORTEST;
    for (const print of byHint.get(hint)!) {
      const candidate = text.slice(start, start + print.length);
      if (digests.size > MAX_REMEMBERED) digests.clear();
      if (!digests.has(candidate)) digests.set(candidate, hasher.digest(candidate));
      if (digests.get(candidate) !== print.digest) continue;
      matches.push({ start, end: start + candidate.length, kind: print.name, print });
    }
  }
  return matches;
}

/** What to remove for a match. Of a piece, only one end is known, so the rest of its word goes too. */
function widen({ start, end, kind, print }: Match, text: string): Finding | null {
  const rest = print.whole_length - print.length;
  if (print.part === "whole") {
    const isInWord = /(?<!\\)[a-z\d]$/i.test(text.slice(Math.max(0, start - 2), start)) ||
      /[a-z\d]/i.test(text[end] ?? "");
    return print.length < SHORT_VALUE && isInWord ? null : { start, end, kind };
  }
  if (print.part === "tail") {
    const before = text.slice(Math.max(0, start - rest), start).split(WORD_BREAK).at(-1)!;
    return { start: start - before.length, end, kind };
  }
  const word = text.slice(end, end + rest + 3).split(WORD_BREAK, 1)[0]!;
  const ellipsis = word.search(/\.\.\.|…/);
  if (ellipsis < 0 && print.part === "cut") return null;
  return { start, end: end + (ellipsis < 0 ? Math.min(word.length, rest) : ellipsis), kind };
}
