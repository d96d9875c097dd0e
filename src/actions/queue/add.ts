import { describeError, quoted, UserError } from "../../base/os/errors.ts";
import { basename } from "../../base/os/paths.ts";
import type { RunOptions } from "../../model/run-spec.ts";
import { type Header, labelForTask } from "../../model/state/header.ts";
import { timestamp } from "../../model/state/run-state.ts";
import type { Cap } from "../../recorder/headless/caps.ts";
import { planRun } from "../../recorder/headless/plan-run.ts";
import { CALLERS_VARIABLES } from "../../recorder/interactive/tmux-client.ts";
import { startQueueServer } from "../../recorder/queue-server.ts";
import { assignQueuedName, lockName } from "../../store/name-lock.ts";
import {
  batchIds,
  lockQueue,
  newBatchId,
  type Queue,
  readQueue,
  removeBatch,
  saveBatch,
  saveQueue,
} from "../../store/queue/queue-files.ts";
import { createQueuedRecord } from "../../store/queue/queued-record.ts";
import { homeFolder, runsFolder } from "../../store/record/layout.ts";
import { locateRun } from "../../store/record/locate.ts";
import { removeRecord } from "../../store/record/remove.ts";
import { newRunId } from "../../store/record/run-id.ts";
import { fileInfo } from "../../base/os/files.ts";
import { hasWaitingTasks } from "../../store/queue/batch-tasks.ts";
import { findAgent } from "../../agents/registry.ts";
import { canContinue } from "../../recorder/headless/choose-launch.ts";
import { serverFolder } from "../../store/queue/server-status.ts";
import { readHeartbeat } from "../../store/record/status-files.ts";

export const MAX_TASKS_AT_ONCE = 5000;
/** Each is a hold in the server's heartbeat, which has to stay small enough to be read. */
const MAX_AWAITED_RUNS = 150;
const WAIT_FOR_LIMIT_MS = 6 * 3_600_000;

export interface NewTask {
  name?: string;
  /** Left out for a plain command. */
  task?: string;
}

export interface BatchOptions {
  jobs?: number;
  /** In dollars. */
  budget?: number;
  /** The run that must be done first, as a user means it. */
  after?: string;
}

export interface Added {
  runs: { id: string; name: string | null }[];
  agent: string | null;
  format: string;
  /** The caps on each task. */
  caps: Cap[];
  queue: Queue;
}

/** Makes each task a queued run, or throws and adds none. */
export async function addTasks(
  tasks: readonly NewTask[],
  options: RunOptions,
  { jobs, budget, after: wanted }: BatchOptions,
): Promise<Added> {
  const now = Date.now();
  if (wanted !== undefined && tasks.some(({ name }) => name === wanted)) {
    throw new UserError(
      `--after ${quoted(wanted)} makes a circle: that task would wait for itself. Add it first, alone.`,
    );
  }
  const after = wanted === undefined ? null : locateRun(wanted);
  // Planned once, since that runs git. A worktree is made only when its task starts, from the commit of that moment.
  const { header: shared, caps } = planRun({ ...options, ...tasks[0] }, now);
  if (canContinue(options, findAgent(options.agent ?? null))) shared.spec.waitForLimitMs ??= WAIT_FOR_LIMIT_MS;

  using _ = await lockQueue();
  const queue = readQueue();
  if (after !== null) refuseTooManyAwaited(basename(after));
  for (const { name } of tasks) if (name !== undefined) lockName(name)[Symbol.dispose]();
  if (queue.slots.length === 0 && !hasWaitingTasks()) forgetFinished(queue);
  const batch = newBatchId();
  const queued = { added_at: timestamp(now), batch, after: after && basename(after), waiting: true };
  const headers = tasks.map(({ name, task }, at): Header => {
    const id = newRunId(now);
    const dir = `${runsFolder()}/${id}`;
    const spec = { ...shared.spec, id, dir, name, parent: shared.parent ?? "", queue: { ...queued, position: at + 1 } };
    const label = options.label || (task ? labelForTask(task) : null);
    const unsettled = { cwd: shared.spec.cwd!, worktree: undefined, branch: null, command: null };
    return { ...shared, ...unsettled, id, dir, name, task: task ?? null, label, spec };
  });
  Object.assign(queue, { jobs: jobs ?? queue.jobs, changed: true });
  if (budget !== undefined) queue.budgets[batch] = { limit: budget, spent: 0, unknown: [] };
  // Before there is a task to be seen unserved.
  if (!await startQueueServer()) throw new UserError("the queue's server would not start, so no task was added.", 1);
  try {
    saveQueue(queue);
    saveBatch({ id: batch, agent: shared.agent, after, tasks: headers.map(({ id }) => id) }, taskEnvironment());
    for (const header of headers) {
      if (header.name !== undefined) assignQueuedName(header.name, header.dir);
      createQueuedRecord(header, now);
    }
  } catch (error) {
    for (const { dir } of headers) if (fileInfo(dir)) removeRecord(dir);
    removeBatch(batch);
    throw new UserError(
      `cannot write the queue in ${quoted(homeFolder())}: ${describeError(error)}. No task was added.`,
      1,
    );
  }
  return {
    runs: headers.map(({ id, name }) => ({ id, name: name ?? null })),
    agent: shared.agent,
    format: shared.format,
    caps,
    queue,
  };
}

function refuseTooManyAwaited(id: string): void {
  const awaited = Object.keys(readHeartbeat(serverFolder())?.beat.holds ?? {}).filter((key) =>
    key.startsWith("after:")
  );
  if (awaited.length < MAX_AWAITED_RUNS || awaited.includes(`after:${id}`)) return;
  throw new UserError(
    `the queue waits for ${MAX_AWAITED_RUNS} different runs already, which is the most. For a long chain, use --jobs 1.`,
  );
}

/** A queue that has run dry shows what it did until it is next used. */
function forgetFinished(queue: Queue): void {
  for (const batch of batchIds()) removeBatch(batch);
  Object.assign(queue, { budgets: {}, failures: null, told: [] });
  if (queue.pause?.lifted_by === "decision") queue.pause = null;
}

function taskEnvironment(): Record<string, string> {
  const environment: Record<string, string> = { ...Deno.env.toObject(), AGENT_STREAM_HOME: homeFolder() };
  for (const name of CALLERS_VARIABLES) delete environment[name];
  return environment;
}
