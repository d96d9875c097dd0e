// The one process that serves the queue. It keeps nothing that is not on disk, so another can take over at any moment.
import { stayAwake } from "../../base/system/stay-awake.ts";
import { describeError } from "../../base/os/errors.ts";
import { basename } from "../../base/os/paths.ts";
import { pollUntil, sleep } from "../../base/os/time.ts";
import { type Hold, holdOn, type Holds, isQueued } from "../../model/queue.ts";
import { entryJson, type RunEntry, runHandle } from "../../monitor/entry.ts";
import { HeartbeatWriter } from "../../recorder/heartbeat-writer.ts";
import { Notifier } from "../../recorder/notify/notifier.ts";
import {
  type Batch,
  batchIds,
  forgetEnvironment,
  hasEnvironment,
  lockQueue,
  type Queue,
  readQueue,
  saveQueue,
} from "../../store/queue/queue-files.ts";
import { isWaiting } from "../../store/queue/queued-record.ts";
import { serverFolder } from "../../store/queue/server-status.ts";
import { freeSlots } from "../../store/queue/slots.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { runsFolder } from "../../store/record/layout.ts";
import { latestTurnOf } from "../../store/record/locate.ts";
import { lockRecord, type RecorderLock } from "../../store/record/recorder-lock.ts";
import { readHeartbeat } from "../../store/record/status-files.ts";
import { QUEUE_HELD } from "../../model/health/event-name.ts";
import { stopRun } from "../control/stop.ts";
import { AlarmAnnouncer } from "../announce-alarms.ts";
import { findHolds, noteEnding } from "./holds.ts";
import { lookAtRun, startTask } from "./tasks.ts";
import { loadBatch } from "../../store/queue/batch-tasks.ts";

const PASS_EVERY_MS = 200;
const LATEST_TURN_EVERY_MS = 5000;
/** A reader that probes the lock holds it for an instant. */
const LOCK_PATIENCE_MS = 300;

/** Serves the queue until nothing in it can go on without a person. Returns at once if another process does. */
export async function serveQueue(): Promise<void> {
  let lock: RecorderLock | null = null;
  if (await pollUntil(() => (lock ??= lockRecord(serverFolder())) !== null, LOCK_PATIENCE_MS)) {
    // A lock that nothing refers to would be collected, and so let go.
    using held = lock! as RecorderLock;
    await new QueueServer(held).serve();
  }
}

class QueueServer {
  readonly #heartbeat = new HeartbeatWriter(serverFolder());
  /** Each batch, with the tasks that were waiting when last seen. */
  readonly #batches = new Map<string, Batch>();
  /** The tasks that are being started, or cleaned up after. */
  readonly #busy = new Set<string>();
  readonly #cleanedUp = new Set<string>();
  readonly #latestTurns = new Map<string, { dir: string; lookedAt: number }>();
  #obstacle: string | null = null;

  constructor(lock: RecorderLock) {
    this.#heartbeat.lock = lock.inode;
    this.#heartbeat.holds = readHeartbeat(serverFolder())?.beat.holds;
    this.#heartbeat.findObstacle = () => this.#obstacle;
  }

  async serve(): Promise<never> {
    Deno.addSignalListener("SIGHUP", () => {});
    stayAwake(true);
    this.#heartbeat.start(() => null, () => {});
    for (;; await sleep(PASS_EVERY_MS)) {
      try {
        using _ = await lockQueue();
        // It exits with the queue locked, so that whoever adds a task next finds it gone.
        if (!await this.#pass() && this.#busy.size === 0) Deno.exit(0);
        this.#obstacle = null;
      } catch (error) {
        this.#obstacle = describeError(error);
        if (batchIds().length === 0) Deno.exit(1);
      }
    }
  }

  /** Frees slots and fills them. Resolves to whether there will be more to do. */
  async #pass(): Promise<boolean> {
    const queue = readQueue();
    const saved = JSON.stringify(queue);
    const started = await this.#reviewSlots(queue);
    const batches = this.#waitingBatches(queue);
    const awaited = new Map<string, RunEntry | null>();
    for (const { after } of batches) {
      if (after && !awaited.has(after)) awaited.set(after, await this.#lookAtAwaited(after));
    }
    // Asked only when it could matter: a task is about to start, or its batch is held already.
    const mayStart = freeSlots(queue) > 0;
    const damaged = new Set(
      batches.map(({ id }) => id).filter((id) =>
        (mayStart || this.#heartbeat.holds?.[`batch:${id}`]) && !hasEnvironment(id)
      ),
    );
    const holds = findHolds(queue, { batches, started, awaited, damaged }, this.#heartbeat.holds ?? {});
    if (JSON.stringify(holds) !== JSON.stringify(this.#heartbeat.holds)) {
      // So that whoever sees a hold also sees the spending behind it.
      saveQueue(queue);
      this.#heartbeat.holds = holds;
      this.#heartbeat.beat(null);
    }
    for (const batch of batches) if (!holdOnBatch(batch, holds)) fillSlots(queue, batch);
    const news = newHolds(queue, batches, holds);
    queue.changed = false;
    // Saved first: a slot that is taken is never given twice, and nobody is told twice.
    if (JSON.stringify(queue) !== saved) saveQueue(queue);
    for (const { id, batch } of queue.slots) {
      if (!started.has(id) || isQueued(started.get(id)?.state ?? null)) {
        this.#inBackground(id, () => startTask(id, batch));
      }
    }
    for (const [hold, task] of news) await tell(hold, task);
    return queue.slots.length > 0 ||
      batches.some((batch) => (holdOnBatch(batch, holds)?.lifted_by ?? "time") === "time");
  }

  async #reviewSlots(queue: Queue): Promise<Map<string, RunEntry | null>> {
    const started = new Map<string, RunEntry | null>();
    for (const slot of [...queue.slots]) {
      const run = await lookAtRun(`${runsFolder()}/${slot.id}`);
      started.set(slot.id, run);
      if (run?.open || this.#busy.has(slot.id)) continue;
      if (run?.health !== "crashed" || this.#cleanedUp.delete(slot.id)) noteEnding(queue, slot, run);
      else this.#inBackground(slot.id, () => this.#cleanUp(slot.id, run));
    }
    return started;
  }

  /** A crashed task's agent may live on unrecorded, and would be one more than the queue allows. */
  async #cleanUp(id: string, run: RunEntry): Promise<void> {
    this.#cleanedUp.add(id);
    const notifier = new Notifier();
    await new AlarmAnnouncer(notifier).announceCrashes([run]);
    await Promise.all([stopRun(run), notifier.settle()]);
  }

  #waitingBatches({ slots }: Queue): Batch[] {
    const ids = batchIds();
    for (const id of this.#batches.keys()) if (!ids.includes(id)) this.#batches.delete(id);
    return ids.flatMap((id) => {
      const batch = this.#batches.get(id) ?? this.#batches.set(id, loadBatch(id)).get(id)!;
      while (batch.tasks.length > 0 && !isNext(batch.tasks[0]!, slots)) batch.tasks.shift();
      if (batch.tasks.length > 0) return [batch];
      if (!slots.some((slot) => slot.batch === id && isWaiting(`${runsFolder()}/${slot.id}`))) forgetEnvironment(id);
      return [];
    });
  }

  /** A run that failed may have been sent on since. Finding out reads every header, so it is done seldom. */
  async #lookAtAwaited(after: string): Promise<RunEntry | null> {
    const known = this.#latestTurns.get(after);
    const run = await lookAtRun(known?.dir ?? after);
    if (!run || run.open || run.health === "done" || Date.now() - (known?.lookedAt ?? 0) < LATEST_TURN_EVERY_MS) {
      return run;
    }
    const dir = latestTurnOf(after);
    this.#latestTurns.set(after, { dir, lookedAt: Date.now() });
    return await lookAtRun(dir);
  }

  #inBackground(id: string, work: () => Promise<void>): void {
    if (this.#busy.has(id)) return;
    this.#busy.add(id);
    work().catch((error) => this.#obstacle = describeError(error)).finally(() => this.#busy.delete(id));
  }
}

function holdOnBatch({ id, after, agent }: Batch, holds: Holds): Hold | null {
  return holdOn({ batch: id, after: after && basename(after) }, agent, holds);
}

function isNext(id: string, slots: Queue["slots"]): boolean {
  return !slots.some((slot) => slot.id === id) && isWaiting(`${runsFolder()}/${id}`);
}

function fillSlots(queue: Queue, batch: Batch): void {
  if (queue.slots.some(({ use }) => use === "waking")) return;
  for (const id of batch.tasks) {
    if (freeSlots(queue) <= 0) return;
    if (isNext(id, queue.slots)) queue.slots.push({ id, batch: batch.id, use: "running" });
  }
}

/** The holds that need a person who has not been told, each with a task that it holds. Notes them as told. */
function newHolds(queue: Queue, batches: readonly Batch[], holds: Holds): [Hold, string][] {
  const held = Object.entries(holds).flatMap(([key, hold]) => {
    const batch = hold.lifted_by === "decision" && batches.find((each) => holdOnBatch(each, { [key]: hold }));
    return batch ? [{ key, hold, task: batch.tasks[0]! }] : [];
  });
  const news = held.filter(({ key }) => !queue.told.includes(key));
  queue.told = held.map(({ key }) => key);
  return news.map(({ hold, task }) => [hold, task]);
}

async function tell({ reason }: Hold, task: string): Promise<void> {
  const dir = `${runsFolder()}/${task}`;
  const run = await lookAtRun(dir);
  if (!run) return;
  const notifier = new Notifier(readHeader(dir).spec?.notify);
  if (!notifier.wants("blocked")) return;
  const about = { run: runHandle(run), title: "The queue", json: entryJson(run) };
  notifier.notify({ ...about, health: "blocked", reason, event: QUEUE_HELD });
  await notifier.settle();
}
