// What is done to one task of the queue.
import { UserError } from "../../base/os/errors.ts";
import { remark } from "../../model/activity/facts.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { LocalMachine } from "../../monitor/local-machine.ts";
import { MachineMonitor } from "../../monitor/machine-monitor.ts";
import { RecorderDied, startDetached } from "../../recorder/headless/detach.ts";
import { EXIT_TAKEN } from "../../recorder/headless/standalone.ts";
import { HealthChanges, notifying } from "../../recorder/notify/health-changes.ts";
import { Notifier } from "../../recorder/notify/notifier.ts";
import { readEnvironment } from "../../store/queue/queue-files.ts";
import { endQueuedRecord } from "../../store/queue/queued-record.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { runsFolder } from "../../store/record/layout.ts";
import { readState } from "../../store/record/status-files.ts";

/** A recorder that dies this often before it takes a task will never take it. */
const MOST_STARTS = 5;

/** The runs in these records, in no order. Those that are gone are left out. */
export async function lookAtRuns(dirs: readonly string[]): Promise<RunEntry[]> {
  const monitor = new MachineMonitor(new LocalMachine(dirs, { keepsJson: true }));
  await monitor.poll();
  return [...monitor.live, ...monitor.recent, ...monitor.history].filter(({ kind }) => kind === "run");
}

export async function lookAtRun(dir: string): Promise<RunEntry | null> {
  return (await lookAtRuns([dir]))[0] ?? null;
}

/** Starts a waiting task's recorder, or fails the task with the reason why it cannot be. Harmless for any other. */
export async function startTask(id: string, batch: string): Promise<void> {
  const dir = `${runsFolder()}/${id}`;
  const { spec, task } = readHeader(dir);
  for (let starts = 1;; starts++) {
    try {
      if (!spec?.queue) throw new UserError("its header.json is damaged.");
      const queue = { ...spec.queue, waiting: false };
      await startDetached({ ...spec, task: task ?? undefined, id, dir, queue }, readEnvironment(batch));
      return;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (error.exitCode === EXIT_TAKEN) return;
      if (error instanceof RecorderDied && starts < MOST_STARTS) continue;
      return await failTask(dir, error, spec?.notify);
    }
  }
}

async function failTask(dir: string, { message, exitCode }: UserError, notify: string | undefined): Promise<void> {
  const ending = { exit: exitCode, stoppedBy: null, rejected: `It could not be started: ${message}` };
  if (!await endQueuedRecord(dir, ending, [remark("error", message)])) return;
  const { state } = readState(dir);
  const changes = new HealthChanges([notifying(new Notifier(notify))]);
  if (state) changes.observe(state, null, true);
  await changes.settle();
}
