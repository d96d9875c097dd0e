/** One vocabulary for everything any agent does. `docs/record.md` gives the line form of each. */
export type Activity =
  /** Prose or reasoning: a whole line, or a piece of one that is still arriving. Never holds a newline. */
  | { kind: "text"; text: string; endsLine: boolean }
  | { kind: "start"; agent: string; model: string | null; session: string }
  /** The agent's own verdict. `tail` is the part in parentheses, or "". */
  | { kind: "result"; subtype: string; tail: string }
  | { kind: "tool"; name: string; arg: string }
  | { kind: "done"; name: string }
  | { kind: "error" | "warn" | "note" | "step"; text: string }
  | { kind: "think" | "say" | "idle" }
  | { kind: "usage"; usage: Usage }
  | { kind: "wait"; reason: string; text: string }
  | { kind: "asked"; id: string }
  | { kind: "answered"; id: string; how: AnswerKind }
  | { kind: "todo"; index: number; total: number; status: TodoStatus; text: string }
  /** `value` stays as the agent wrote it, so that `1e-3` is shown as `1e-3`. */
  | { kind: "metric"; name: string; value: string; unit: string | null }
  | { kind: "stage"; index: number; total: number; name: string }
  | { kind: "fact"; facts: Facts }
  | { kind: "end"; outcome: string; exit: number; elapsedSeconds: number | null; record: string | null }
  /** A tag line whose body breaks its grammar: shown as written, and not tracked. */
  | { kind: "malformed"; tag: Tag; body: string };

/** What a line states. A `[fact]` line gives any of them as `key=value`. */
export interface Facts {
  /** The agent's summary of its turn. */
  summary?: string;
  /** What the run changed in its worktree. */
  changes?: string;
  /** The paths that it touched, as a JSON array, and how many more there are. */
  files?: string;
  files_left_out?: string;
  /** A JSON array of the files that a call has edited, where its own line does not name them all. */
  edited?: string;
  plan_removed?: string;
  /** The name of a tool whose call was cut off. */
  interrupted?: string;
  /** The verdict on a turn that failed: `SUBTYPE[: DETAIL]`. */
  failure?: string;
  /** What the record is missing. */
  lost?: string;
  stopped_by?: string;
  /** Why the run has failed, whatever its agent said. */
  rejected?: string;
  /** The agent is being started again, for this try, so that its earlier verdict no longer stands. */
  attempt?: string;
  /** `passed` or `failed`, with the check's `command` and `exit`, and the git `tree` of the files that it saw. */
  verification?: string;
  command?: string;
  exit?: string;
  tree?: string;
  /** Where the news of an interactive agent now comes from. */
  source?: string;
  /** The id of a request that can be answered only in the agent's own terminal. */
  terminal_only?: string;
  /** Why the agent's ending is not known to be a success. It takes the place of any earlier verdict. */
  unconfirmed?: string;
  /** What the agent had left running, and was cut off when it ended. */
  cut_off?: string;
  /** What the usage totals leave out. */
  usage_lacks?: string;
  turns?: string;
  tokens?: string;
  denials?: string;
  /** The agent has hit a usage limit, which resets at this time, or `unknown`. */
  limit?: string;
  /** How long the agent will sleep before a retry. */
  delay_ms?: string;
}

export type ActivityOf<Kind extends Activity["kind"]> = Activity & { kind: Kind };

export const TAGS = [
  "run",
  "tool",
  "done",
  "error",
  "warn",
  "note",
  "think",
  "say",
  "usage",
  "wait",
  "asked",
  "answered",
  "idle",
  "todo",
  "step",
  "metric",
  "stage",
  "fact",
  "end",
] as const;
export type Tag = typeof TAGS[number];

export const TODO_STATUSES = ["pending", "active", "done", "dropped"] as const;
export type TodoStatus = typeof TODO_STATUSES[number];

export const ANSWER_KINDS = ["allow", "deny", "reply", "withdrawn"] as const;
export type AnswerKind = typeof ANSWER_KINDS[number];

export const USAGE_KEYS = ["input", "output", "cached", "cost_usd", "context_used", "context_size"] as const;
export type UsageKey = typeof USAGE_KEYS[number];
/** Totals for the run so far. `input` includes `cached`. A missing key is unknown, never zero. */
export type Usage = { [Key in UsageKey]?: number };

export const MAX_PLAN_ITEMS = 500;
export const MAX_STAGES = 200;

/** How full a context is does not add up, so it is left out. */
const SPENT = ["input", "output", "cached", "cost_usd"] as const;

/** What several runs have spent. A figure that none of them knows stays unknown. */
export function totalUsage(usages: readonly (Usage | null)[]): Usage {
  const total: Usage = {};
  for (const usage of usages) {
    for (const key of SPENT) if (usage?.[key] !== undefined) total[key] = (total[key] ?? 0) + usage[key];
  }
  return total;
}
