/** One vocabulary for everything any agent does. `docs/activity-lines.md` gives the line form of each. */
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
  | { kind: "end"; outcome: string; exit: number; elapsedSeconds: number | null; record: string | null }
  /** A tag line whose body breaks its grammar: shown as written, and not tracked. */
  | { kind: "malformed"; tag: Tag; body: string };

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
  "end",
] as const;
export type Tag = typeof TAGS[number];

export const TODO_STATUSES = ["pending", "active", "done", "dropped"] as const;
export type TodoStatus = typeof TODO_STATUSES[number];

export type AnswerKind = "allow" | "deny" | "reply" | "withdrawn";

export const USAGE_KEYS = ["input", "output", "cached", "cost_usd", "context_used", "context_size"] as const;
export type UsageKey = typeof USAGE_KEYS[number];
/** Totals for the run so far. `input` includes `cached`. A missing key is unknown, never zero. */
export type Usage = { [Key in UsageKey]?: number };

export const MAX_PLAN_ITEMS = 500;
export const MAX_STAGES = 200;
