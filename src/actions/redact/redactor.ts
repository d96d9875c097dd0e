import { mapStrings } from "../../base/json/map-strings.ts";
import { sanitise } from "../../base/text/sanitise.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import type { Machine } from "../../monitor/machine.ts";
import { type Finding, mergeFindings } from "./finding.ts";
import { findKnownValues, type KnownValues, learnValues } from "./known-values.ts";
import { findByLibrary } from "./library-rules.ts";
import { findByOwnRules } from "./own-rules.ts";
import { type Coverage, presentValues, readKnownValues } from "./read-known.ts";
import { TextView } from "./text-view.ts";

const JSON_ESCAPE = /\\{1,16}(u[\da-fA-F]{4}|[nrt"/])/g;
const ESCAPED: Record<string, string> = { n: "\n", r: "\n", t: "\t" };
/** How much on either side of the border between two texts may be one token. */
const MAX_HALF = 300;

/** Takes secrets out of text that is about to leave the machine. Redact first; escape and shorten afterwards. */
export class Redactor {
  /** How many secrets have been taken out so far, how many characters they had, and how many were of each kind. */
  removed = 0;
  characters = 0;
  readonly kinds = new Map<string, number>();
  readonly coverage: Coverage;
  readonly #known: readonly KnownValues[];

  constructor(known: readonly KnownValues[] = [presentValues()], coverage: Coverage = "none") {
    this.#known = known;
    this.coverage = coverage;
  }

  async redact(text: string): Promise<string> {
    return (await this.redactAll([text]))[0]!;
  }

  /** A copy of plain JSON data with every string redacted. Much faster than one `redact` for each. */
  async redactData<Data>(data: Data, { keys = false } = {}): Promise<Data> {
    const texts: string[] = [];
    mapStrings(data, (text) => (texts.push(text), text), { keys });
    const redacted = (await this.redactAll(texts)).values();
    return mapStrings(data, () => redacted.next().value!, { keys });
  }

  /** Redacts texts that follow one another, so that a secret may begin in one and end in the next. */
  async redactAll(given: readonly string[]): Promise<string[]> {
    // A colour code in the middle of a secret would hide it from us, and not from a reader.
    const texts = given.map(sanitise);
    const whole = texts.join("\n");
    const view = new TextView(whole, JSON_ESCAPE, readEscape);
    const byRules = view.locate([...await findByLibrary(view.text), ...findByOwnRules(view.text)]);
    const found = [...findKnownValues(whole, [...this.#known, learnValues(whole, byRules)]), ...byRules];
    const findings = mergeFindings([...found, ...await findAcrossBorders(texts, found)]);
    for (const { start, end, kind } of findings) {
      this.removed++;
      this.characters += end - start;
      this.kinds.set(label(kind), (this.kinds.get(label(kind)) ?? 0) + 1);
    }
    let [offset, next] = [0, 0];
    return texts.map((text) => {
      let [out, from] = ["", 0];
      for (let finding; (finding = findings[next]) && finding.start < offset + text.length; next++) {
        if (finding.end <= offset) continue;
        out += `${text.slice(from, Math.max(0, finding.start - offset))}[redacted: ${label(finding.kind)}]`;
        from = finding.end - offset;
        if (from > text.length) break;
      }
      offset += text.length + 1;
      return text && out + text.slice(from);
    });
  }
}

/** The redactor for text about a run, on this machine or another. Import this file lazily: it loads the rules. */
export function redactorFor({ machine, snapshot }: RunEntry): Promise<Redactor> {
  return snapshot ? redactorForRecord(machine, snapshot.dir) : Promise.resolve(new Redactor());
}

/** Rejects when the machine does not answer. */
export async function redactorForRecord(machine: Machine, dir: string): Promise<Redactor> {
  const { known, coverage } = await readKnownValues(machine, dir);
  return new Redactor(known, coverage);
}

/** Tokens that the library knows, of which one text has the start and the next the rest. */
async function findAcrossBorders(texts: readonly string[], found: readonly Finding[]): Promise<Finding[]> {
  const ends = new Set(found.map(({ end }) => end));
  const borders: { at: number; left: number; gap: number; origin: number }[] = [];
  let [joined, offset] = ["", 0];
  for (const [index, text] of texts.entries()) {
    const [kept, following] = [text.trimEnd(), texts[index + 1] ?? ""];
    const left = kept.slice(-MAX_HALF).split(/\s/).at(-1)!;
    const right = /^(\s*)(\S*)/.exec(following.slice(0, MAX_HALF))!;
    if (left && right[2] && !ends.has(offset + kept.length)) {
      const gap = text.length - kept.length + 1 + right[1]!.length;
      borders.push({ at: joined.length, left: left.length, gap, origin: offset + kept.length - left.length });
      joined += `${left}${right[2]}\n`;
    }
    offset += text.length + 1;
  }
  return (await findByLibrary(joined)).flatMap(({ start, end, kind }) => {
    const { at, left, gap, origin } = borders.findLast(({ at }) => at <= start)!;
    return start < at + left && end > at + left
      ? { start: origin + start - at, end: origin + end - at + gap, kind }
      : [];
  });
}

function readEscape(_match: string, escape = ""): string {
  return escape.length > 1 ? String.fromCharCode(parseInt(escape.slice(1), 16)) : ESCAPED[escape] ?? escape;
}

/** A variable's name comes from a file, which may be another machine's. */
function label(kind: string): string {
  return kind.replace(/[^\w -]/g, "_").slice(0, 60);
}
