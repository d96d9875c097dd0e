// The task that an agent was started with. Nobody waits for its receipt, so a failure must show in the run's health.

import type { Turns } from "../../agents/interactive/turns.ts";

const TAKE_PATIENCE_MS = 60_000;

/** Notes why the task could not be given as a prompt. */
export function refuseTask({ talk, out }: Turns, why: string): void {
  if (talk.awaitedTask) talk.awaitedTask.refusal = why;
  else out.warning(`its task was not taken: ${why}`);
}

/** Fails the first turn of an agent that is ready, and has refused its task or long left it lying. */
export function followTask(turns: Turns): void {
  const { awaitedTask: task, resting, source } = turns.talk;
  if (!task || task.readyMs === null || !resting) return;
  if (task.refusal === undefined && Date.now() - task.readyMs < TAKE_PATIENCE_MS) return;
  turns.source = source;
  turns.fail(
    `its task was not taken: ${task.refusal ?? "it has been ready for a minute, and has not begun."}`,
    "error",
  );
}
