import { truncateLine } from "../../base/text/sanitise.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { canListProcesses } from "../../base/processes/process-table.ts";
import { deletedRuns } from "../../store/name-holders.ts";
import { ProcessTree, sendSignal } from "../../base/processes/process-tree.ts";
import { STOP_GRACE_MS } from "../../base/processes/worker.ts";
import { readHeartbeat, readState } from "../../store/record/status-files.ts";
import { postStop } from "../../store/record/inbox.ts";
import { pollUntil } from "../../base/os/time.ts";
import { Refusal, requireOwner } from "./refusal.ts";
import { findRecorder, signalRecorder, wakeRecorder } from "./signal-recorder.ts";
import { type Relayed, runRemotely } from "./remote.ts";
import type { Health } from "../../model/health/health.ts";
import { requireAvailable } from "../available-actions.ts";
import { isQueued } from "../../model/queue.ts";

/** Enough for a recorder to cancel politely, wait out TERM, use KILL and close its record. */
const RECORDER_PATIENCE_MS = 25_000;
const KILL_PATIENCE_MS = 2000;
const STOP_IT_THERE = "Stop it where it was started.";
const CANNOT_SEE = "its processes cannot be seen from here, so nothing was stopped. Try again outside the sandbox.";

/** What stopping came to. `killed`: the recorder had to be. `leftovers` counts the processes that had outlived it. */
export type StopResult =
  | { kind: "stopped" }
  | { kind: "record-gone" }
  | { kind: "already-ended"; health: Health | null }
  | { kind: "crashed" | "killed"; leftovers: number }
  | Relayed;

/** Stops a run, here or on another machine, and resolves once its processes are gone. */
export async function stopRun(entry: RunEntry): Promise<StopResult> {
  // Stopping twice is no mistake, and a record that cannot be read may still have a recorder.
  requireAvailable(entry, "stop", "over");
  const { machine, snapshot, state, health } = entry;
  const { dir } = snapshot!;
  if (state?.status === "ended") return { kind: "already-ended", health };
  if (machine.remote) {
    const said = await runRemotely(machine, ["stop", dir]);
    return { ...said, text: said.text.replace(`${truncateLine(dir, 300)} `, "") };
  }
  if (snapshot!.deleted) return await stopDeleted(dir);
  requireOwner(dir);
  if (isQueued(state) && await cancelIfWaiting(dir)) return { kind: "stopped" };
  if (!readHeartbeat(dir)) {
    if (hasEnded(dir)) return { kind: "already-ended", health: null };
    throw new Refusal(
      "out-of-reach",
      `it has no heartbeat that can be read, so its processes are not known. ${STOP_IT_THERE}`,
    );
  }
  if (findRecorder(dir)?.status === "unreadable") throw new Refusal("out-of-reach", CANNOT_SEE);
  if (readHeartbeat(dir)?.beat.stand_in) {
    const { stopInteractive } = await import("../../recorder/interactive/close-record.ts");
    if (await stopInteractive(dir)) return { kind: "stopped" };
    return hasEnded(dir) ? { kind: "already-ended", health: null } : await stopLeftovers(dir, "crashed");
  }
  if (health === "crashed") return await stopLeftovers(dir, "crashed");

  await askToStop(dir);
  if (hasEnded(dir)) return { kind: "stopped" };
  signalRecorder(dir, "SIGKILL");
  if (!await pollUntil(() => recorderHasDied(dir), KILL_PATIENCE_MS)) {
    throw new Refusal(
      "out-of-reach",
      `its recorder did not react, and is out of this machine's reach. ${STOP_IT_THERE}`,
    );
  }
  return await stopLeftovers(dir, "killed");
}

/** False when its recorder got there first, and is then the one to stop. */
async function cancelIfWaiting(dir: string): Promise<boolean> {
  const { cancelQueuedRecord, isWaiting } = await import("../../store/queue/queued-record.ts");
  if (!await cancelQueuedRecord(dir)) {
    await pollUntil(() => !isWaiting(dir), RECORDER_PATIENCE_MS);
    return await cancelQueuedRecord(dir);
  }
  // A server that left while every task was held has this one's files to tidy.
  await (await import("../../recorder/queue-server.ts")).reviveQueueServer();
  return true;
}

/** With no record there is no inbox, so the recorder is signalled. It then stops its worker as for Ctrl-C. */
async function stopDeleted(dir: string): Promise<StopResult> {
  const holder = deletedRuns().find((each) => each.dir === dir);
  if (!holder) return { kind: "already-ended", health: null };
  for (const signal of ["SIGTERM", "SIGCONT"] as const) sendSignal(holder.pid, signal);
  const hasStopped = (): boolean => !deletedRuns().some((each) => each.dir === dir);
  if (await pollUntil(hasStopped, RECORDER_PATIENCE_MS)) return { kind: "record-gone" };
  throw new Refusal("still-running", `its record is gone, and its recorder (process ${holder.pid}) would not stop.`);
}

async function askToStop(dir: string): Promise<void> {
  try {
    postStop(dir);
    wakeRecorder(dir);
  } catch {
    // With a full disk there is no inbox, but a signal still gets through.
    wakeRecorder(dir);
    signalRecorder(dir, "SIGTERM");
  }
  await pollUntil(() => hasEnded(dir) || recorderHasDied(dir), RECORDER_PATIENCE_MS);
}

/** Stops what a dead recorder left running. The record is left as it is: the run did crash. */
export async function stopLeftovers(dir: string, kind: "crashed" | "killed"): Promise<StopResult> {
  if (!canListProcesses()) throw new Refusal("out-of-reach", CANNOT_SEE);
  const tree = abandonedTree(dir);
  const leftovers = tree?.search().length ?? 0;
  if (!tree || leftovers === 0) return { kind, leftovers };
  await tree.stop("tree", STOP_GRACE_MS);
  const left = tree.search().map(({ pid }) => pid);
  if (left.length > 0) throw new Refusal("still-running", `these processes would not stop: ${left.join(", ")}.`);
  return { kind, leftovers };
}

/** The processes of a run whose recorder has died on this machine. */
export function abandonedTree(dir: string): ProcessTree | null {
  const recorder = findRecorder(dir);
  if (recorder?.status !== "gone") return null;
  const { worker, strays } = recorder.beat;
  return worker && ProcessTree.abandoned(worker, worker.token, strays);
}

function hasEnded(dir: string): boolean {
  return readState(dir).state?.status === "ended";
}

function recorderHasDied(dir: string): boolean {
  return findRecorder(dir)?.status === "gone";
}
