import { asObject, asString, tryParse } from "../../base/json/narrow.ts";
import { describeError, UserError } from "../../base/os/errors.ts";
import { mapStrings } from "../../base/json/map-strings.ts";
import { sanitise } from "../../base/text/sanitise.ts";
import { DisplayReader } from "../../model/activity/line-reader.ts";
import { EMPTY_STATE, liveElapsed, type RunState, TEXT_FORMAT, timestamp } from "../../model/state/run-state.ts";
import { entryAssurance, MachineSilent, type RunEntry } from "../../monitor/entry.ts";
import type { RunMonitor } from "../../monitor/run-monitor.ts";
import { EntryBuilder } from "./entries.ts";
import { FullTextFinder } from "./find-in-full.ts";
import { describeGaps } from "./gaps.ts";
import { readEvents, readLog, readTiming, readWhole, tooLarge } from "./record-source.ts";
import { type Entry, MAX_TRANSCRIPT, type RunFacts, type Transcript, TRANSCRIPT_SCHEMA } from "./transcript.ts";

const LOGS = { setup: "set-up", verify: "check", stderr: "stderr" } as const;
const DISPLAY_PIECE = 256 * 1024;
/** What an entry counts for beside its text, so that their number is bounded too. */
const ENTRY_OVERHEAD = 64;

/** A run's transcript as it stands now. Throws a `UserError` when it is too large, or its machine does not answer. */
export async function exportRun(run: RunMonitor, { redact }: { redact: boolean }): Promise<Transcript> {
  const entry = await run.look();
  if (entry.kind !== "run") throw new MachineSilent(entry);
  try {
    const transcript = await readTranscript(run, entry);
    if (!redact) return mapStrings(transcript, sanitise);
    return await (await import("./redact-transcript.ts")).redactTranscript(transcript, entry);
  } catch (error) {
    if (error instanceof UserError || !run.machine.remote) throw error;
    throw new UserError(`${run.machine.name}: ${describeError(error)}`, 1);
  }
}

async function readTranscript(run: RunMonitor, entry: RunEntry): Promise<Transcript> {
  const state = await run.state();
  // The display first: every line in it then has its event.
  const display = await readWhole(run, "display");
  const full = await readEvents(run, MAX_TRANSCRIPT - (display?.length ?? 0));
  const builder = new EntryBuilder(new FullTextFinder(full), state?.format === TEXT_FORMAT ? "output" : "message");
  if (display) await addLines(display, builder, run);
  const entries = builder.entries.flatMap(trimProse);
  const logs = await Promise.all(
    Object.entries(LOGS).map(async ([file, name]) => ({ name, ...await readLog(run, file as keyof typeof LOGS) })),
  );
  const answer = await readWhole(run, "answer");
  const clipped = builder.clipped || logs.some((log) => log.clipped);
  const transcript: Transcript = {
    ...{ schema: TRANSCRIPT_SCHEMA, exported_at: timestamp(Date.now()), run: readFacts(entry, state) },
    task: asString(asObject(tryParse(await run.text("header") ?? "")).task) ?? state?.task ?? null,
    entries,
    answer: answer && new TextDecoder().decode(answer).trimEnd(),
    logs: logs.filter(({ text }) => text.trim() !== "").map(({ name, text }) => ({ name, text })),
    gaps: describeGaps(entry, state, entries, { hasDisplay: display !== null, clipped }),
    redaction: null,
  };
  // A progress bar's returns would otherwise join its states, and so the words at their ends.
  return mapStrings(transcript, (text) => text.replace(/\r+\n?/g, "\n"));
}

async function addLines(display: Uint8Array, builder: EntryBuilder, run: RunMonitor): Promise<void> {
  const reader = new DisplayReader();
  let [offset, counted, size] = [0, 0, display.length];
  for (const stretch of [...await readTiming(run), { offset: Infinity, seconds: null }]) {
    for (const end = Math.min(stretch.offset, display.length); offset < end;) {
      const piece = display.subarray(offset, Math.min(end, offset + DISPLAY_PIECE));
      offset += piece.length;
      for (const activity of reader.push(piece)) builder.add(activity);
      for (const entry of builder.entries.slice(counted)) {
        size += ENTRY_OVERHEAD * (entry.kind === "plan" ? entry.items.length : 1);
      }
      counted = builder.entries.length;
      if (size > MAX_TRANSCRIPT) throw tooLarge(run);
    }
    builder.atSeconds = stretch.seconds ?? builder.atSeconds;
  }
  for (const activity of reader.end()) builder.add(activity);
}

function trimProse(entry: Entry): Entry[] {
  if (entry.kind !== "message" && entry.kind !== "reasoning" && entry.kind !== "output") return [entry];
  const text = entry.text.replace(/^\n+/, "").trimEnd();
  return text === "" ? [] : [{ ...entry, text }];
}

function readFacts(entry: RunEntry, state: RunState | null): RunFacts {
  const { name, agent, model, model_requested, project, started_at, ended_at, verification, usage, outcome, worktree } =
    state ?? EMPTY_STATE;
  return {
    ...{ id: entry.id, name, machine: entry.machine.name, agent, model: model ?? model_requested, project },
    ...{ health: entry.health, reason: entry.reason, assurance: entryAssurance(entry), started_at, ended_at },
    elapsed_s: state && (entry.open ? liveElapsed(state, Date.now() - entry.clockOffset) : state.elapsed_s),
    ...{ exit: outcome?.exit ?? null, usage, verification, changes: worktree?.changes ?? null },
  };
}
