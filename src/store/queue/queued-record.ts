// The record of a task that waits in the queue: a header, the task and a state, until a recorder takes it over.
import { PRIVATE_FILE, PRIVATE_FOLDER, removeQuietly, replaceFile } from "../../base/os/files.ts";
import { inertJson } from "../../base/text/sanitise.ts";
import { isQueued } from "../../model/queue.ts";
import type { Header } from "../../model/state/header.ts";
import { Tracker } from "../../model/state/tracker.ts";
import { createRecord } from "../record/create.ts";
import { identityFromHeader, readHeader } from "../record/header-file.ts";
import { recordPath } from "../record/layout.ts";
import { lockRecord, type RecorderLock } from "../record/recorder-lock.ts";
import { readState, removeHeartbeat } from "../record/status-files.ts";
import type { Activity } from "../../model/activity/activity.ts";
import type { Ending } from "../../model/state/outcome.ts";
import { remark } from "../../model/activity/facts.ts";
import { SIGNAL_EXITS } from "../../base/os/programs.ts";

export function createQueuedRecord(header: Header, now: number): void {
  const { dir, task } = header;
  Deno.mkdirSync(dir, { recursive: true, mode: PRIVATE_FOLDER });
  Deno.writeTextFileSync(recordPath(dir, "header"), `${JSON.stringify(header)}\n`, { mode: PRIVATE_FILE });
  if (task !== null) Deno.writeTextFileSync(recordPath(dir, "task"), `${task}\n`, { mode: PRIVATE_FILE });
  replaceFile(recordPath(dir, "state"), `${inertJson(new Tracker(identityFromHeader(header), now).snapshot())}\n`);
}

export function isWaiting(dir: string): boolean {
  return isQueued(readState(dir).state);
}

/**
 * Takes a waiting task, to start it or to end it. Null when another has it, or has had it. It stops waiting with its
 * next state, before any worker starts, so whoever dies sooner leaves it waiting and it starts at most once.
 */
export function claimQueuedRecord(dir: string): RecorderLock | null {
  const lock = isWaiting(dir) ? lockRecord(dir) : null;
  if (!lock || !isWaiting(dir)) return lock?.[Symbol.dispose]() ?? null;
  for (const file of ["display", "events", "stderr", "sent", "log", "timing"] as const) {
    removeQuietly(recordPath(dir, file));
  }
  return lock;
}

/** Ends a task that never started. False when it is not waiting, or another has just taken it. */
export async function endQueuedRecord(
  dir: string,
  ending: Pick<Ending, "exit" | "stoppedBy" | "rejected">,
  remarks: readonly Activity[],
): Promise<boolean> {
  using lock = claimQueuedRecord(dir);
  if (!lock) return false;
  const record = createRecord({ ...readHeader(dir), worktree: undefined }, () => {});
  await record.finishRaw();
  record.end({ ...ending, verdict: null, turnOpen: false }, remarks);
  record.seal();
  removeHeartbeat(dir);
  return true;
}

export function cancelQueuedRecord(dir: string): Promise<boolean> {
  const note = remark("note", "taken out of the queue before it started");
  return endQueuedRecord(dir, { exit: SIGNAL_EXITS.SIGTERM, stoppedBy: "person" }, [note]);
}
