// A run's transcript as plain data, which is also what `export --format json` prints.

import type { AnswerKind, TodoStatus, Usage } from "../../model/activity/activity.ts";
import type { Health } from "../../model/health/health.ts";
import type { Assurance } from "../../model/state/assurance.ts";
import type { RunState } from "../../model/state/run-state.ts";

export const TRANSCRIPT_SCHEMA = "agent-stream/transcript/1";

/** The most text that one transcript holds, in characters. */
export const MAX_TRANSCRIPT = 32 * 1024 * 1024;

/** `output` is what a text worker printed, and `result` the verdict on a turn. */
export type TextKind = "prompt" | "message" | "reasoning" | "output" | "result" | "note" | "warning" | "error";

export type Step =
  | { kind: TextKind; text: string }
  | {
    kind: "tool";
    name: string;
    /** The few words of its activity line. */
    summary: string;
    status: "done" | "failed" | "interrupted" | "unfinished";
    error: string | null;
    /** Null where the record does not hold it. */
    input: string | null;
    output: string | null;
  }
  | { kind: "request"; reason: string; text: string; answer: AnswerKind | null }
  | { kind: "plan"; items: { status: TodoStatus; text: string }[] };

/** `at_s` is in seconds from the start of the run. */
export type Entry = Step & { at_s: number | null };
export type EntryOf<Kind extends Entry["kind"]> = Entry & { kind: Kind };

export interface RunFacts
  extends Pick<RunState, "name" | "agent" | "model" | "project" | "started_at" | "ended_at" | "verification"> {
  id: string | null;
  machine: string | null;
  health: Health;
  reason: string;
  assurance: Assurance | null;
  elapsed_s: number | null;
  exit: number | null;
  usage: Usage | null;
  changes: string | null;
}

export interface Redaction {
  removed: number;
  characters: number;
  /** How many there were of each rule's or variable's name. */
  kinds: Record<string, number>;
  /** The run's secret variables that could be recognised. */
  variables: "all" | "long" | "none";
}

export interface Transcript {
  schema: typeof TRANSCRIPT_SCHEMA;
  exported_at: string;
  run: RunFacts;
  task: string | null;
  entries: Entry[];
  answer: string | null;
  /** What the agent wrote to stderr, and the output of the run's set-up and checks. */
  logs: { name: string; text: string }[];
  /** Sentences that say what the transcript does not hold. */
  gaps: string[];
  /** Null with `--no-redact`. */
  redaction: Redaction | null;
}
