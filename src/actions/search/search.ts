// Finds runs by what they were asked, said and changed, on every machine where they lie.
import { describeError } from "../../base/os/errors.ts";
import { basename } from "../../base/os/paths.ts";
import { sanitiseLine } from "../../base/text/sanitise.ts";
import { plural } from "../../base/text/units.ts";
import { wasNeverStarted } from "../../model/queue.ts";
import { byNewest, type RunEntry } from "../../monitor/entry.ts";
import { shortRunWord } from "../../monitor/requests.ts";
import type { Place } from "../../monitor/sift/places.ts";
import { type Catch, patternFor, type Sieve, SIFTED_FILES } from "../../monitor/sift/sieve.ts";
import { FILES } from "../../store/record/layout.ts";
import type { PathQuery } from "./path-query.ts";
import { CUT_FILE_LISTS, EDIT_LINES, ESCAPED_FILES, type Match, RecordMatches } from "./record-matches.ts";
import { type TextQuery, unicodeForms } from "./text-query.ts";

export interface Query {
  text: TextQuery | null;
  touched: PathQuery | null;
  isWanted(entry: RunEntry): boolean;
  /** The most lines that are kept of one run. */
  linesPerRun: number;
  /** For a search by text alone, with no filter: runs beyond this many need only be counted. */
  runsWanted?: number;
  /** `isWanted` turns down every run that ended before this time, so those need not be read. */
  from?: number;
}

export interface Hit {
  entry: RunEntry;
  matches: Match[];
  /** How many more there were. */
  left: number;
}

/** A machine, or with `run` one record, in which a match may have been missed. */
export interface Gap {
  machine: string | null;
  run: string | null;
  reason: string;
}

export interface Findings {
  /** The newest first. */
  hits: Hit[];
  /** How many older runs match too. */
  uncollected: number;
  gaps: Gap[];
}

export async function search(places: readonly Place[], query: Query): Promise<Findings> {
  const findings: Findings = { hits: [], uncollected: 0, gaps: [] };
  const { hits, gaps } = findings;
  // This computer's turn comes last, since it keeps the others' commands from starting.
  const inTurn = places.toSorted((a, b) => Number(a.isLocal) - Number(b.isLocal));
  await Promise.all(inTurn.map((place) =>
    searchPlace(place, query, findings).catch((error) => {
      gaps.push({ machine: place.name, run: null, reason: describeError(error).replace(/\.$/, "") });
    })
  ));
  const order = ({ run, machine }: Gap): string => `${run === null ? 0 : 1} ${machine} ${run}`;
  hits.sort((a, b) => byNewest(a.entry, b.entry));
  gaps.sort((a, b) => order(a) < order(b) ? -1 : 1);
  return findings;
}

async function searchPlace(place: Place, query: Query, findings: Findings): Promise<void> {
  const { text, touched, runsWanted, from } = query;
  const { hits, gaps } = findings;
  const found = new Map<string, RecordMatches>();
  const troubles = new Map<string, { reason: string; isMissing: boolean }>();
  const tasksInState = new Set<string>();
  const matchesOf = (record: string): RecordMatches =>
    found.get(record) ?? found.set(record, new RecordMatches(text?.expression ?? null, query.linesPerRun)).get(record)!;
  const sift = (sieve: Sieve, line: Catch["line"]): Promise<void> =>
    place.sift(sieve, {
      line,
      taskInState: (record) => void tasksInState.add(record),
      trouble(record, file, kind): void {
        if (troubles.get(record)?.isMissing === false) return;
        const reason = `${file ? FILES[file] : "its folder"} ${
          kind === "missing" ? "is missing" : file ? "cannot be read" : "is a symbolic link"
        }`;
        troubles.set(record, { reason, isMissing: kind === "missing" });
      },
    });

  let only: string[] | undefined;
  if (touched?.needle) {
    // Nearly every record has edits, so those that name the file are picked out first.
    const naming = new Set<string>();
    const patterns = unicodeForms(touched.needle).map((form) => `^\\[(tool|fact|note)] .*${patternFor(form)}`);
    await sift(
      { patterns: [...patterns, ...CUT_FILE_LISTS], files: ["display"] },
      (record) => (naming.add(record), true),
    );
    only = [...naming];
  } else if (text && !touched && (runsWanted ?? from) !== undefined && place.isLocal) {
    // A common word is in every record. One line tells that, and only the newest need be read in full.
    const matching: string[] = [];
    await sift({ patterns: [...text.patterns, ESCAPED_FILES], files: SIFTED_FILES }, (record, ...line) => {
      const first = new RecordMatches(text.expression, 0);
      first.push(...line);
      return first.count > 0 && matching.push(record) > 0;
    });
    only = place.newest(matching, runsWanted ?? Infinity, from ?? -Infinity);
    const [all, kept] = [new Set(matching), new Set(only)];
    if (runsWanted !== undefined) findings.uncollected += all.size - kept.size;
    for (const notes of [troubles, tasksInState]) {
      for (const record of notes.keys()) if (all.has(record) && !kept.has(record)) notes.delete(record);
    }
  }
  if (only?.length !== 0) {
    const patterns = [...text ? [...text.patterns, ESCAPED_FILES] : [], ...touched ? EDIT_LINES : []];
    await sift(
      { patterns, files: text ? SIFTED_FILES : ["display"], only },
      (record, ...line) => matchesOf(record).push(...line),
    );
  }

  const likely = [...found].flatMap(([record, { count }]) => !text || count > 0 ? record : []);
  const records = [...new Set([...likely, ...tasksInState, ...troubles.keys()])];
  const entries = await place.entries(records);
  for (const record of records) {
    const [entry, trouble] = [entries.get(record), troubles.get(record)];
    const gap = (reason: string): void => {
      const name = sanitiseLine([place.name ?? [], record].flat().join(":"));
      gaps.push({ machine: place.name, run: entry ? shortRunWord(entry) : name, reason });
    };
    if (!entry) {
      gap(trouble?.reason ?? "it matches, but is not a whole record");
      continue;
    }
    const isWanted = query.isWanted(entry);
    if (!isWanted && entry.state) continue;
    if (trouble && !(trouble.isMissing && wasNeverStarted(entry.state))) gap(trouble.reason);
    const matches = matchesOf(record);
    if (tasksInState.has(record)) {
      entry.state?.task?.split("\n").forEach((line, at) => matches.push("task", at + 1, line));
    }
    if (text && matches.count === 0) continue;
    const files = touched ? [...new Set(matches.files.flatMap((file) => touched.match(file, entry.state) ?? []))] : [];
    if (touched && files.length === 0) {
      if (matches.unlisted > 0) gap(`its record leaves out ${plural(matches.unlisted, "changed file")}`);
    } else if (isWanted) hits.push(makeHit(entry, files, matches, query.linesPerRun));
    else gap("it matches, but its state cannot be read for the filters");
  }
}

function makeHit(entry: RunEntry, files: string[], { matches, count }: RecordMatches, most: number): Hit {
  const changed = files.map(sanitiseLine).map((text): Match => (
    { in: "changed", line: null, text, start: text.length - basename(text).length, end: text.length }
  ));
  const others = matches.filter((match) => match.in !== "changed" || !changed.some(({ text }) => text === match.text));
  const rank = (match: Match): number => ["task", "changed", "answer", "narration"].indexOf(match.in);
  const all = [...changed, ...others.sort((a, b) => rank(a) - rank(b))];
  return { entry, matches: all.slice(0, most), left: Math.max(0, all.length - most) + count - matches.length };
}
