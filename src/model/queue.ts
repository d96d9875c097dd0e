// What a reader needs to know of the queue: a task's place in it, and why tasks are held back.
import * as v from "valibot";

export const queuedSchema = v.object({
  added_at: v.string(),
  /** Names the tasks that were added together, and so share a budget. */
  batch: v.string(),
  /** Its place among them, from 1. */
  position: v.optional(v.number(), 1),
  /** The id of the run that must be done first. */
  after: v.nullish(v.string(), null),
  /** It has not been started. */
  waiting: v.boolean(),
});
export type Queued = v.InferOutput<typeof queuedSchema>;

/** `lifted_by` is what ends it: `time` by itself, the person who made it, or a `decision` that nobody yet knows is due. */
export const holdSchema = v.object({
  reason: v.string(),
  lifted_by: v.fallback(v.picklist(["time", "person", "decision"]), "decision"),
  since_ms: v.number(),
});
export type Hold = v.InferOutput<typeof holdSchema>;
/** By the tasks that they cover: `all`, `batch:ID`, `after:ID` or `agent:NAME`. */
export type Holds = Record<string, Hold>;

/** The hold on a task that matters most, if there is one. */
export function holdOn(
  { batch, after }: Pick<Queued, "batch" | "after">,
  agent: string | null,
  holds: Holds,
): Hold | null {
  const found = ["all", `batch:${batch}`, `after:${after}`, `agent:${agent}`].flatMap((key) => holds[key] ?? []);
  return found.find(({ lifted_by }) => lifted_by === "decision") ?? found[0] ?? null;
}

/** Whether a run waits in the queue, and so has no recorder of its own. */
export function isQueued(state: { status: string; queue: Queued | null } | null): boolean {
  return state?.status === "starting" && state.queue?.waiting === true;
}

/** Whether a run waits in the queue, or ended there. It has done nothing and spent nothing. */
export function wasNeverStarted(state: { queue: Queued | null } | null): boolean {
  return state?.queue?.waiting === true;
}

/** The order in which tasks get their turn. */
export function byTurn(a: Queued, b: Queued): number {
  return a.batch === b.batch ? a.position - b.position : a.batch < b.batch ? -1 : 1;
}
