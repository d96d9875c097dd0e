// How long a run waited for a person, and what it changed.
import { sanitiseLine } from "../../base/text/sanitise.ts";
import { NO_CHANGES } from "../../model/activity/facts.ts";
import { DisplayReader } from "../../model/activity/line-reader.ts";
import type { ReportChanges } from "../../model/report.ts";
import { listedInChanges } from "../../model/state/edited-files.ts";
import { parseRequestLog } from "../../model/state/requests.ts";
import { parseTime, type RunState, UNKNOWN_IDENTITY } from "../../model/state/run-state.ts";
import { Tracker } from "../../model/state/tracker.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import type { ReadableFile } from "../../monitor/machine.ts";

const MAX_REPLAYED_BYTES = 16 * 1024 * 1024;

/** `isPartial` says that it may have waited longer. */
export type Tallies = Pick<RunState, "waited" | "edited"> & { isPartial?: boolean };

/** The web page asks again and again, and a state that has not changed is the same object. */
const replayed = new WeakMap<RunState, Tallies>();

/** Whether a record is from before the state kept these, and has lines that would tell. */
export function needsReplay(entry: RunEntry): boolean {
  const { state, health } = entry;
  return state?.waited === null && health !== "offline" && (state.counts.waits > 0 || mayHaveEdits(entry));
}

/** Whether it has used tools, and git has not told what came of that. */
export function mayHaveEdits({ state }: RunEntry): boolean {
  return state !== null && state.counts.tools > 0 && !state.worktree?.changes;
}

export function savedTallies({ state }: RunEntry): Tallies {
  const hasNeverWaited = state?.counts.waits === 0 && state.waiting === null;
  return {
    waited: state?.waited ?? (hasNeverWaited ? { ms: 0, since_ms: null } : null),
    edited: state?.edited ?? null,
  };
}

/** Works them out from the display and its timing, or failing that from the last few requests. */
export async function replayTallies(entry: RunEntry): Promise<Tallies> {
  const state = entry.state!;
  if (replayed.has(state)) return replayed.get(state)!;
  const read = async (file: ReadableFile): Promise<Uint8Array | null> => {
    const part = await entry.machine.read(entry.snapshot!.dir, file, 0, MAX_REPLAYED_BYTES);
    return part && part.size <= MAX_REPLAYED_BYTES ? part.bytes : null;
  };
  const text = async (file: ReadableFile): Promise<string> => new TextDecoder().decode(await read(file) ?? undefined);
  try {
    const saved = savedTallies(entry);
    const [display, timing] = await Promise.all([read("display"), saved.waited ? "" : text("timing")]);
    const found = display && replay(state, display, timing);
    const waited = saved.waited ?? (timing ? found?.waited : null);
    const edited = found?.edited ?? null;
    const tallies = waited ? { waited, edited } : { waited: fromLog(await text("requests")), edited, isPartial: true };
    return replayed.set(state, tallies).get(state)!;
  } catch {
    return savedTallies(entry);
  }
}

function replay({ project, format }: RunState, display: Uint8Array, timing: string): RunState {
  const stretches = [...timing.matchAll(/^(\d{1,15}) (\d{1,13})$/gm)].map(([, offset, ms]) =>
    [+offset!, +ms!] as const
  );
  const tracker = new Tracker({ ...UNKNOWN_IDENTITY, project, format }, stretches[0]?.[1] ?? 0);
  const reader = new DisplayReader();
  for (const [at, [offset, ms]] of (stretches.length > 0 ? stretches : [[0, 0] as const]).entries()) {
    tracker.push(reader.push(display.subarray(offset, stretches[at + 1]?.[0])), ms);
  }
  return tracker.snapshot();
}

function fromLog(json: string): Tallies["waited"] {
  const requests = parseRequestLog(json).sort((a, b) => a.asked_ms - b.asked_ms);
  let [ms, countedTo] = [0, 0];
  for (const { asked_ms, closed_ms } of requests) {
    const from = Math.max(asked_ms, countedTo);
    if (closed_ms === null) return { ms, since_ms: from };
    countedTo = Math.max(from, closed_ms);
    ms += countedTo - from;
  }
  return requests.length === 0 ? null : { ms, since_ms: null };
}

/** A wait that is still open counts until now, or until the run was last known to live. */
export function waitedSeconds(entry: RunEntry, { waited }: Tallies, now: number): number | null {
  const { health, open, since, clockOffset, state } = entry;
  const blockedAt = health === "blocked" ? parseTime(state?.waiting?.since ?? null) : null;
  if (!waited && blockedAt === null) return null;
  const began = waited?.since_ms ?? blockedAt;
  const until = open && health !== "offline" && health !== "unknown" ? now : since;
  const stillOpen = began === null || until === null ? 0 : Math.max(0, until - clockOffset - began);
  return Math.round(((waited?.ms ?? 0) + stillOpen) / 1000);
}

/** Null when no change is known of. */
export function changesOf({ state }: RunEntry, { edited }: Tallies): ReportChanges | null {
  const { changes = null, files, files_left_out = 0 } = state?.worktree ?? {};
  if (changes === NO_CHANGES) return null;
  const listed = files ? { files, count: files.length + files_left_out } : changes && listedInChanges(changes);
  const found: ReportChanges | null = listed && listed.count
    ? { source: "worktree", ...listed }
    : edited?.files.length
    ? { source: "edits", files: edited.files, count: edited.more ? null : edited.files.length }
    : null;
  return found && { ...found, files: found.files.map(sanitiseLine) };
}
