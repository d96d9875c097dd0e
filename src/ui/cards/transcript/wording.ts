// What the two readable forms of a transcript both say. Every text here may hold an agent's words.

import type { Entry, EntryOf, Redaction, Transcript } from "../../../actions/export/transcript.ts";
import { truncateLine } from "../../../base/text/sanitise.ts";
import { formatCost, formatDuration, formatTokens, plural } from "../../../base/text/units.ts";

const MAX_KINDS = 12;

export const ANSWERS = { allow: "allowed", deny: "denied", reply: "answered", withdrawn: "withdrawn" } as const;

export function title({ run, task }: Transcript): string {
  return truncateLine(run.name || task?.trim().split("\n", 1)[0] || `Run ${run.id ?? ""}`, 100).trim();
}

/** The word that `list` shows. */
export function statusWord({ run: { health, assurance } }: Transcript): string {
  return assurance === null || assurance === "claimed" ? health : assurance;
}

export function facts({ run }: Transcript): [label: string, value: string][] {
  const { input, output, cost_usd } = run.usage ?? {};
  const join = (...parts: (string | null | false)[]): string => parts.filter(Boolean).join(", ");
  const rows: [string, string | null][] = [
    ["Agent", join(run.agent, run.model)],
    ["Project", join(run.project.name, run.project.branch)],
    ["Machine", run.machine],
    ["Started", run.started_at && readableTime(run.started_at)],
    ["Time", run.elapsed_s === null ? null : formatDuration(run.elapsed_s)],
    [
      "Usage",
      join(
        input !== undefined && `${formatTokens(input)} tokens in`,
        output !== undefined && `${formatTokens(output)} out`,
        cost_usd !== undefined && formatCost(cost_usd),
      ),
    ],
    ["Check", run.verification && `${run.verification.status}: ${run.verification.command}`],
    ["Changes", run.changes],
    ["Run", run.id],
  ];
  return rows.flatMap(([label, value]) => value ? [[label, truncateLine(value, 300)]] : []);
}

export function readableTime(timestamp: string): string {
  return timestamp.replace(/T(\d\d:\d\d):\d\dZ$/, " $1 UTC");
}

export type ShownEntry = Exclude<Entry, { kind: "plan" }> | (EntryOf<"plan"> & { heading: string });

/** The entries, less a first prompt that is the task again, and with only what is new in each plan. */
export function shownEntries({ entries, task }: Transcript): ShownEntry[] {
  const first = entries.find(({ kind }) => kind === "prompt") as EntryOf<"prompt"> | undefined;
  let before: EntryOf<"plan">["items"] = [];
  return entries.flatMap((entry): ShownEntry | [] => {
    if (entry.kind !== "plan") return entry === first && first.text.trim() === task?.trim() ? [] : entry;
    const items = entry.items.filter(({ status, text }, at) =>
      before[at]?.status !== status || before[at].text !== text
    );
    const done = entry.items.filter(({ status }) => status === "done").length;
    before = entry.items;
    return { ...entry, items, heading: done === 0 ? "Plan" : `Plan, ${done} of ${entry.items.length} done` };
  });
}

/** The final answer, unless the entries end with it already. */
export function separateAnswer({ entries, answer }: Transcript): string | null {
  const last = entries.findLast(({ kind }) => kind === "message" || kind === "output") as
    | EntryOf<"message">
    | undefined;
  const words = (text = ""): string => text.replace(/\s+/g, "");
  return answer && !words(last?.text).endsWith(words(answer)) ? answer : null;
}

/** A call's input, less what its summary has said. */
export function separateInput({ input, summary }: EntryOf<"tool">): string | null {
  const text = input?.split("\n").filter((line) => line !== `command: ${summary}`).join("\n").trimEnd();
  return !text || text === summary.trim() || (!/\s/.test(text) && text.endsWith(`/${summary}`)) ? null : text;
}

/** Why a call failed, unless its output says the same. */
export function separateError({ error, output }: EntryOf<"tool">): string | null {
  const start = error?.replace(/\.\.\.$/, "").trim();
  return !start || truncateLine(output ?? "", 400).includes(start) ? null : error;
}

export function describeRedaction(redaction: Redaction | null): string {
  if (!redaction) return "Not redacted: this may hold secrets.";
  const { removed, characters, kinds, variables } = redaction;
  const counts = Object.entries(kinds).sort(([, a], [, b]) => b - a).map(([kind, count]) => `${count} ${kind}`);
  const list = [...counts.slice(0, MAX_KINDS), ...counts.length > MAX_KINDS ? ["others"] : []].join(", ");
  return [
    removed === 0
      ? "No secrets were found."
      : `Removed ${plural(removed, "secret")}, ${plural(characters, "character")} in all (${list}).`,
    variables === "none" && "The record has no fingerprints of the run's secret variables, so their values may remain.",
    variables === "long" && "The key of the record's fingerprints is not here, so short or partial values may remain.",
    "No redaction is complete: read this before you share it.",
  ].filter(Boolean).join(" ");
}
