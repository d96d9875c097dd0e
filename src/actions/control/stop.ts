import { truncateLine } from "../../base/text/sanitise.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { ProcessTree } from "../../base/processes/process-tree.ts";
import { STOP_GRACE_MS } from "../../base/processes/worker.ts";
import { readHeartbeat } from "../../store/record/heartbeat-file.ts";
import { postStop } from "../../store/record/inbox.ts";
import { readState } from "../../store/record/read-state.ts";
import { UserError } from "../../base/os/errors.ts";
import { pollUntil } from "../../base/os/time.ts";
import { plural } from "../../base/text/units.ts";
import { requireOwner } from "./guards.ts";
import { findRecorder, signalRecorder, wakeRecorder } from "./signal-recorder.ts";
import { runRemotely } from "./remote.ts";

/** Enough for a recorder to cancel politely, wait out TERM, use KILL and close its record. */
const RECORDER_PATIENCE_MS = 25_000;
const KILL_PATIENCE_MS = 2000;

/** Stops a run, here or on another machine, and resolves once its processes are gone. Says what it did. */
export async function stopRun(entry: RunEntry): Promise<string> {
  const { machine, snapshot, state } = entry;
  if (!snapshot || entry.health === "offline") throw new UserError(entry.reason, 1);
  const { dir } = snapshot;
  if (state?.status === "ended") return `had already ended (${entry.health})`;
  if (machine.remote) return (await runRemotely(machine, ["stop", dir])).replace(`${truncateLine(dir, 300)} `, "");
  requireOwner(dir);
  if (!readHeartbeat(dir)) {
    if (hasEnded(dir)) return "had already ended";
    throw new UserError("it has no heartbeat, so its processes are not known. Stop it where it was started.", 1);
  }
  if (readHeartbeat(dir)?.beat.stand_in) {
    const { stopInteractive } = await import("../../recorder/interactive/close-record.ts");
    if (await stopInteractive(dir)) return "stopped";
    return hasEnded(dir) ? "had already ended" : `had crashed; ${await sweep(dir)}`;
  }
  if (entry.health === "crashed") return `had crashed; ${await sweep(dir)}`;

  await askToStop(dir);
  if (hasEnded(dir)) return "stopped";
  signalRecorder(dir, "SIGKILL");
  if (!await pollUntil(() => recorderHasDied(dir), KILL_PATIENCE_MS)) {
    throw new UserError(
      "its recorder did not react, and is out of this machine's reach. Stop it where it was started.",
      1,
    );
  }
  return `did not end in good order, so its record shows a crash; ${await sweep(dir)}`;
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
async function sweep(dir: string): Promise<string> {
  const tree = abandonedTree(dir);
  const found = tree?.search().length ?? 0;
  if (!tree || found === 0) return "nothing was left running";
  await tree.stop("tree", STOP_GRACE_MS);
  const left = tree.search();
  if (left.length > 0) {
    throw new UserError(`these processes would not stop: ${left.map(({ pid }) => pid).join(", ")}.`, 1);
  }
  return `stopped ${plural(found, "process", "processes")} that it left running`;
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
