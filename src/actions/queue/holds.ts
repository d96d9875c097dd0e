// Why tasks may not start yet, and what an ended task changes about that.
import { basename } from "../../base/os/paths.ts";
import { formatCost } from "../../base/text/units.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { type Hold, holdOn, type Holds, isQueued } from "../../model/queue.ts";
import { failureCause } from "../../model/state/outcome.ts";
import { isOver, type RunEntry } from "../../monitor/entry.ts";
import type { Batch, Budget, Queue } from "../../store/queue/queue-files.ts";

const LIKE_FAILURES = 3;
const LOST_ENVIRONMENT = "The environment that was saved for it is missing or damaged. Stop it, and add it again";

export interface HoldEvidence {
  /** The batches that still have a waiting task. */
  batches: readonly Batch[];
  /** The runs of the queue's slots, by id. */
  started: ReadonlyMap<string, RunEntry | null>;
  /** The runs that batches wait for, by `Batch.after`. */
  awaited: ReadonlyMap<string, RunEntry | null>;
  /** The batches whose saved environment cannot be read. */
  damaged: ReadonlySet<string>;
}

/** A hold that was there `before` keeps its time. */
export function findHolds(queue: Queue, evidence: HoldEvidence, before: Holds): Holds {
  const { batches, started, awaited, damaged } = evidence;
  const holds: Holds = queue.pause ? { all: queue.pause } : {};
  const hold = (key: string, found: Omit<Hold, "since_ms"> | null): void => {
    const since_ms = before[key]?.lifted_by === found?.lifted_by ? before[key]?.since_ms : undefined;
    if (found) holds[key] = { ...found, reason: truncateLine(found.reason, 300), since_ms: since_ms ?? Date.now() };
  };
  for (const { id, use } of queue.slots) {
    const agent = started.get(id)?.state?.agent;
    if (use === "limited") {
      hold(`agent:${agent}`, { reason: `It waits for ${agent}'s usage limit to reset`, lifted_by: "time" });
    }
  }
  for (const { id, after } of batches) {
    const running = queue.slots.filter(({ batch }) => batch === id).map((slot) => started.get(slot.id));
    const spending = running.reduce((sum, run) => sum + (run?.state?.usage?.cost_usd ?? 0), 0);
    if (queue.budgets[id]) hold(`batch:${id}`, budgetHold(queue.budgets[id], spending));
    if (damaged.has(id)) hold(`batch:${id}`, { reason: LOST_ENVIRONMENT, lifted_by: "decision" });
    if (after !== null) hold(`after:${basename(after)}`, afterHold(basename(after), awaited.get(after) ?? null, holds));
  }
  return holds;
}

function budgetHold({ limit, spent, unknown }: Budget, spending: number): Omit<Hold, "since_ms"> | null {
  // Sums of cents are not exact in binary.
  const reason = spent + spending >= limit - 1e-9
    ? `Its budget of ${formatCost(limit)} is spent (${formatCost(spent + spending)}). ` +
      "`agent-stream queue resume --budget USD` sets a new total"
    : unknown.length > 0
    ? `What is left of its budget is not known, since ${unknown[0]} reported no cost. ` +
      "`agent-stream queue resume --budget USD` sets a new total, or `--budget none` lifts it"
    : null;
  return reason === null ? null : { reason, lifted_by: "decision" };
}

function afterHold(id: string, run: RunEntry | null, holds: Holds): Omit<Hold, "since_ms"> | null {
  if (run?.health === "done") return null;
  const name = run?.name ?? id;
  if (run?.open) {
    // Behind a task that waits for a person, this one does too.
    const ahead = isQueued(run.state) ? holdOn(run.state!.queue!, run.state!.agent, holds) : null;
    return {
      reason: `It waits for ${name} to be done`,
      lifted_by: ahead && ahead.lifted_by !== "time" ? "person" : "time",
    };
  }
  const fate = run ? `which is ${run.health}` : "whose record is gone";
  return {
    reason: `It was to follow ${name}, ${fate}. Stop it, or \`send\` ${name} on and then \`agent-stream queue resume\``,
    lifted_by: "decision",
  };
}

/** Frees the slot of a task that is over, charges its budget, and pauses a queue in which every task fails alike. */
export function noteEnding(queue: Queue, { id, batch }: Queue["slots"][number], run: RunEntry | null): void {
  queue.slots = queue.slots.filter((slot) => slot.id !== id);
  const state = run?.state;
  const budget = queue.budgets[batch];
  if (budget && !state?.queue?.waiting) {
    const cost = state?.usage?.cost_usd;
    budget.spent += cost ?? 0;
    // What a crashed run last reported may not be all.
    if (cost === undefined || state?.status !== "ended") budget.unknown.push(run?.name ?? id);
  }
  if (run?.health === "done") queue.failures = null;
  if (run?.health !== "failed" || !state || !isOver(run)) return;
  const said = state.outcome?.rejected ?? failureCause(state) ?? `${run.reason} ${state.last_text ?? ""}`.trim();
  // Request ids and times differ from one failure to the next. A short number may be a status, which matters.
  const cause = said.replace(/[\w-]{8,}|\d+[:.]\d+/g, (word) => /\d/.test(word) ? "#" : word);
  queue.failures = { cause, count: queue.failures?.cause === cause ? queue.failures.count + 1 : 1 };
  if (queue.failures.count < LIKE_FAILURES || queue.pause?.lifted_by === "decision") return;
  queue.pause = {
    reason: `The queue is paused: ${LIKE_FAILURES} tasks in a row failed alike (${truncateLine(said, 200)}). ` +
      "`agent-stream queue resume` carries on",
    lifted_by: "decision",
    since_ms: Date.now(),
  };
}
