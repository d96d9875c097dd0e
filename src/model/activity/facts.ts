// Facts that change a run's state. Nothing outside this file knows how they are worded on a line.

import type { Activity, ActivityOf, Facts } from "./activity.ts";
import { inertJson, truncateLine } from "../../base/text/sanitise.ts";
import { asString, tryParse } from "../../base/json/narrow.ts";

/** The facts that are written as a sentence, with the text before and after their value. None may be reworded. */
const SENTENCES = {
  summary: { kind: "note", before: "summary: ", after: "", value: /^/ },
  changes: { kind: "note", before: "worktree: ", after: "", value: /^/ },
  plan_removed: { kind: "note", before: "plan removed", after: "", value: /^$/ },
  lost: { kind: "warn", before: "the record is incomplete: ", after: "", value: /^/ },
  unconfirmed: { kind: "warn", before: "not confirmed: ", after: "", value: /^/ },
  cut_off: { kind: "warn", before: "cut off at the end: ", after: "", value: /^/ },
  usage_lacks: { kind: "note", before: "the usage leaves out ", after: "", value: /^/ },
  interrupted: { kind: "warn", before: "", after: " was interrupted", value: /^\S+$/ },
  failure: { kind: "error", before: "result ", after: "", value: /^[^\s:]/ },
} as const;

/** The value of `changes` for a worktree that is as it was made. */
export const NO_CHANGES = "no changes";

const TURN_FIGURES = /^[^\s:]+ \((?:\d+ms, (?:(?<turns>\d{1,12})|\?) turns?|(?<tokens>\d{1,15}) tokens\))?/;
const DENIALS = /^[^\s:]+ \((?:[^()]*, )?(?<denials>\d{1,12}) denied\)/;
const RETRY_DELAY = /^(?:retry )?\S+ in (?<delay_ms>\d{1,9})ms\b/;
const COMPACTED = /^(context compacted( \(.*\))?|the conversation was compacted)$/;
const PAIR = /([a-z_]+)=("(?:[^"\\]|\\.)*"|[^\s"]+)(?: |$)/gy;

/** The line that states one fact as a sentence. `value` must be clean. */
export function factSentence(fact: keyof typeof SENTENCES, value = ""): ActivityOf<"note" | "warn" | "error"> {
  const { kind, before, after } = SENTENCES[fact];
  return { kind, text: before + value + after };
}

/** The facts that a line states, in any form. */
export function readFacts(activity: Activity): Facts {
  if (activity.kind === "fact") return activity.facts;
  if (activity.kind === "result") return readFigures(`${activity.subtype} ${activity.tail}`);
  if (activity.kind === "wait") {
    return ["retry", "summarization"].includes(activity.reason) && RETRY_DELAY.exec(activity.text)?.groups || {};
  }
  if (activity.kind !== "note" && activity.kind !== "warn" && activity.kind !== "error") return {};
  const { text } = activity;
  for (const [fact, { kind, before, after, value }] of Object.entries(SENTENCES)) {
    if (kind !== activity.kind || !text.startsWith(before) || !text.endsWith(after)) continue;
    const stated = text.slice(before.length, text.length - after.length);
    if (value.test(stated)) return { [fact]: stated, ...fact === "failure" && readFigures(stated) };
  }
  return {};
}

/** The figures in a verdict, as in `success (2600ms, 15 turns, 1 denied)`. */
export function readFigures(verdict: string): Facts {
  return { ...TURN_FIGURES.exec(verdict)?.groups, ...DENIALS.exec(verdict)?.groups };
}

/** Whether a note says that the agent has compacted its context. */
export function isCompaction(note: string): boolean {
  return COMPACTED.test(note);
}

/** The start of the prompt that an interactive agent took, if this line tells of one. */
export function readPrompt({ kind, text }: ActivityOf<"note" | "warn" | "error">): string | null {
  return kind === "note" && text.startsWith("prompt: ") ? text.slice("prompt: ".length) : null;
}

/** Whether an error line closes a call of this tool. */
export function isErrorOfTool(error: string, tool: string): boolean {
  return error === tool || error.startsWith(`${tool}:`);
}

/** Whether a line says what only the recorder can know, so that no worker may write it. */
export function isRecordersOwn(activity: Activity): boolean {
  const { lost, changes } = readFacts(activity);
  return activity.kind === "fact" || activity.kind === "end" || lost !== undefined || changes !== undefined;
}

/** The body of a `[fact]` line. A value that is more than one plain word is a JSON string. */
export function encodeFacts(facts: Facts): string {
  return Object.entries(facts).filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${/^[\w.:+-]+$/.test(value) ? value : inertJson(value)}`).join(" ");
}

/** The inverse of `encodeFacts`; null for a body that holds none. */
export function parseFacts(body: string): Facts | null {
  const pairs = [...body.matchAll(PAIR)]
    .map(([, key, value]) => [key, value![0] === '"' ? asString(tryParse(value!)) ?? "" : value]);
  return pairs.length > 0 ? Object.fromEntries(pairs) : null;
}

/** Any text as a line that states no fact: one that would read as a fact is put in quotes. */
export function remark(kind: "note" | "warn" | "error", said: string): Activity {
  const text = truncateLine(said, 240);
  return { kind, text: Object.keys(readFacts({ kind, text })).length > 0 ? `"${text}"` : text };
}
