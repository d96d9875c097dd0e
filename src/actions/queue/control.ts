// Looking at the queue, and holding, releasing and emptying it.
import { UserError } from "../../base/os/errors.ts";
import { pollUntil, sleep } from "../../base/os/time.ts";
import { formatCost } from "../../base/text/units.ts";
import { type Hold, isQueued } from "../../model/queue.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { reviveQueueServer, startQueueServer } from "../../recorder/queue-server.ts";
import {
  batchIds,
  type Budget,
  changeQueue,
  DamagedQueue,
  forgetEnvironment,
  lockQueue,
  type Queue,
  readQueue,
  resetQueue,
} from "../../store/queue/queue-files.ts";
import { cancelQueuedRecord } from "../../store/queue/queued-record.ts";
import { serverFolder, serverLives } from "../../store/queue/server-status.ts";
import { runsFolder } from "../../store/record/layout.ts";
import { runCandidates } from "../../store/record/locate.ts";
import { readHeartbeat } from "../../store/record/status-files.ts";
import { lookAtRuns } from "./tasks.ts";
import { WAIT_EXITS, waitVerdict } from "../control/wait.ts";
import { hasWaitingTasks, loadBatch } from "../../store/queue/batch-tasks.ts";

const SERVER_PATIENCE_MS = 10_000;
const WAIT_POLL_MS = 200;

export interface QueueOverview {
  jobs: number;
  pause: Hold | null;
  served: boolean;
  /** `spent` includes what the running tasks have reported so far. */
  budgets: (Budget & { batch: string })[];
  /** In order, from when the queue was last empty. */
  tasks: RunEntry[];
}

export async function lookAtQueue(): Promise<QueueOverview> {
  const ids = batchIds().flatMap((batch) => loadBatch(batch).tasks);
  const runs = new Map((await lookAtRuns(ids.map((id) => `${runsFolder()}/${id}`))).map((run) => [run.id, run]));
  const { jobs, pause, budgets, slots } = readQueue();
  const spending = (batch: string): number =>
    slots.reduce((sum, slot) => sum + (slot.batch === batch ? runs.get(slot.id)?.state?.usage?.cost_usd ?? 0 : 0), 0);
  return {
    jobs,
    pause,
    served: serverLives(),
    budgets: Object.entries(budgets).map(([batch, each]) => ({ batch, ...each, spent: each.spent + spending(batch) })),
    tasks: ids.flatMap((id) => runs.get(id) ?? []),
  };
}

/** No more tasks start; those that have go on. */
export async function pauseQueue(): Promise<void> {
  const reason = "The queue is paused. `agent-stream queue resume` carries on";
  await changeQueue(async (queue) => {
    queue.pause ??= { reason, lifted_by: "person", since_ms: Date.now() };
    queue.changed = true;
    if (hasWaitingTasks()) await startQueueServer();
  });
  await untilServerHasActed();
}

/** `budget` is a new total in dollars, or null for none, for the tasks that a budget holds back. */
export async function resumeQueue({ jobs, budget }: { jobs?: number; budget?: number | null }): Promise<void> {
  await changeQueue(async (queue) => {
    if (budget !== undefined) setBudget(queue, await lookAtQueue(), budget);
    Object.assign(queue, { jobs: jobs ?? queue.jobs, pause: null, failures: null, changed: true });
    // Only a server takes "paused" out of the heartbeat, so without one the pause has to stand.
    if (hasWaitingTasks() && !await startQueueServer()) {
      throw new UserError("the queue's server would not start, so nothing was changed. Try `agent-stream doctor`.", 1);
    }
  });
  await untilServerHasActed();
  if (readQueue().changed && !serverLives() && hasWaitingTasks()) {
    throw new UserError("the queue's server died before it had carried on. Run `agent-stream queue resume` again.", 1);
  }
}

function setBudget(queue: Queue, { tasks, budgets }: QueueOverview, limit: number | null): void {
  const waiting = new Set(tasks.flatMap(({ state }) => isQueued(state) ? state!.queue!.batch : []));
  const open = budgets.filter(({ batch }) => waiting.has(batch));
  const held = open.filter(({ batch }) => readHeartbeat(serverFolder())?.beat.holds?.[`batch:${batch}`]);
  const chosen = held.length > 0 ? held : open;
  if (chosen.length === 0) throw new UserError("no waiting task has a budget. Leave --budget out.");
  for (const { batch, spent } of chosen) {
    if (limit !== null && limit <= spent) {
      throw new UserError(`--budget is the new total, and ${formatCost(spent)} is spent already. Give more than that.`);
    }
    if (limit === null) delete queue.budgets[batch];
    else queue.budgets[batch] = { ...queue.budgets[batch]!, limit, unknown: [] };
    queue.told = queue.told.filter((key) => key !== `batch:${batch}`);
  }
}

/** Resolves once the server has acted on the change, so that the next look shows it. */
export async function untilServerHasActed(): Promise<void> {
  await pollUntil(() => !readQueue().changed || !serverLives(), SERVER_PATIENCE_MS);
}

/** Waits as `wait` does, for every task, those added meanwhile included. */
export async function waitForQueue(timeoutMs = Infinity): Promise<{ exit: number; overview: QueueOverview }> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const began = performance.now();
    const overview = await lookAtQueue();
    const exit = waitVerdict(overview.tasks, {});
    // A server that has died is replaced within a moment, if any task still runs.
    const isBeingRevived = !overview.served && overview.tasks.some(({ open, state }) => open && !isQueued(state)) &&
      overview.tasks.every(({ open, needsPerson, health, state }) =>
        !open || !needsPerson || (health === "stalled" && isQueued(state))
      );
    if (exit !== null && !isBeingRevived) return { exit, overview };
    if (performance.now() >= deadline) return { exit: WAIT_EXITS.timeout, overview };
    // A long queue is looked at less often.
    await sleep(Math.min(deadline - performance.now(), Math.max(WAIT_POLL_MS, 10 * (performance.now() - began))));
  }
}

/** Cancels every waiting task, and resolves to how many there were. Those that have started go on. */
export async function clearQueue(): Promise<number> {
  using _ = await lockQueue();
  try {
    readQueue();
  } catch (error) {
    if (!(error instanceof DamagedQueue)) throw error;
    resetQueue();
  }
  let cancelled = 0;
  // Every record is looked at, so that a task whose batch has been deleted goes too.
  for (const { dir } of runCandidates()) if (await cancelQueuedRecord(dir)) cancelled++;
  for (const batch of batchIds()) forgetEnvironment(batch);
  await reviveQueueServer();
  return cancelled;
}
