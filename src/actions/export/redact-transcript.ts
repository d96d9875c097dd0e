import type { RunEntry } from "../../monitor/entry.ts";
import { redactorFor } from "../redact/redactor.ts";
import type { Transcript } from "./transcript.ts";

/** A copy with its secrets taken out, which says how many there were. */
export async function redactTranscript(transcript: Transcript, entry: RunEntry): Promise<Transcript> {
  const redactor = await redactorFor(entry);
  // Like texts are put side by side, since a secret that was split goes on in the next of its kind.
  const fields = transcript.entries.flatMap((entry, at) =>
    ["text", "summary", "error", "input", "output", "name", "reason", "items"].filter((key) => key in entry)
      .map((key) => ({ at, key, row: `${entry.kind} ${key}` }))
  ).sort((a, b) => a.row < b.row ? -1 : Number(a.row > b.row));
  const entries = transcript.entries.map((each) => ({ ...each }));
  const field = (at: number): Record<string, unknown> => entries[at]!;
  const { task, answer, logs, gaps, run: { health, assurance, ...run } } = transcript;
  const redacted = await redactor.redactData({
    values: fields.map(({ at, key }) => field(at)[key]),
    rest: { task, answer, logs, gaps },
    run,
  });
  for (const [index, { at, key }] of fields.entries()) field(at)[key] = redacted.values[index];
  const { removed, characters, kinds, coverage: variables } = redactor;
  return {
    ...transcript,
    ...redacted.rest,
    run: { ...transcript.run, ...redacted.run, health, assurance },
    entries,
    redaction: { removed, characters, kinds: Object.fromEntries(kinds), variables },
  };
}
