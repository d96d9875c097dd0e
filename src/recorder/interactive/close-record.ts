import { recorderStatus } from "../../model/health/heartbeat.ts";
import { isRunning } from "../../base/processes/lookup.ts";
import { hostIdentity } from "../../base/processes/host-identity.ts";
import { systemTable } from "../../base/processes/process-table.ts";
import { ProcessTree } from "../../base/processes/process-tree.ts";
import { STOP_GRACE_MS } from "../../base/processes/worker.ts";
import { readHeartbeat, writeHeartbeat } from "../../store/record/status-files.ts";
import { postStop, stopWasPosted } from "../../store/record/inbox.ts";
import { summariseStderr } from "../explain-failure.ts";
import { UserError } from "../../base/os/errors.ts";
import { announce } from "./announce.ts";
import { InteractiveRecord } from "./record.ts";
import { readSavedState } from "./saved-state.ts";
import { closeWindow, exitStatus, lastScreen } from "./tmux-client.ts";

const EXIT_TERMINATED = 143;
/** A program that tidies up on a hang-up, a kill or a termination reports it so. */
const EXITS_BY_SIGNAL = [129, 137, EXIT_TERMINATED];

/** Ends the record of a seat whose process has gone, and closes its window. A killed one stays open: it crashed. */
export async function settleSeat(dir: string): Promise<void> {
  const saved = readSavedState(dir);
  if (!saved?.pane) return;
  const exit = await exitStatus(saved);
  const cause = exit ? summariseStderr(await lastScreen(saved.pane)) : null;
  {
    using record = await InteractiveRecord.open(dir);
    if (!record) return;
    const beat = readHeartbeat(dir)?.beat;
    if (stopWasPosted(dir) || (exit !== null && !EXITS_BY_SIGNAL.includes(exit))) {
      await record.end(exit ?? EXIT_TERMINATED, cause);
    } else if (beat?.stand_in) writeHeartbeat(dir, { ...beat, stand_in: { ...beat.stand_in, minder: null } });
    if (record.ended) await announce(record, null);
  }
  await closeWindow(saved);
}

/** Stops an interactive agent and what it started. Resolves to false if it had gone already. */
export async function stopInteractive(dir: string): Promise<boolean> {
  const beat = readHeartbeat(dir)?.beat;
  if (!beat) return false;
  const status = recorderStatus(beat, hostIdentity(), systemTable.get);
  if (status === "elsewhere") throw new UserError(`it runs on ${beat.host}. Stop it where it was started.`, 1);
  if (status === "rebooted") return false;
  if (!isRunning(beat)) {
    await settleSeat(dir);
    return false;
  }
  try {
    postStop(dir);
  } catch {
    // With a full disk the record cannot say why it ended, but the agent can still be stopped.
  }
  const tree = ProcessTree.abandoned(beat, null, beat.strays);
  await tree.stop("tree", STOP_GRACE_MS);
  const left = tree.search().map(({ pid }) => pid);
  if (left.length > 0) throw new UserError(`these processes would not stop: ${left.join(", ")}.`, 1);
  await settleSeat(dir);
  using record = await InteractiveRecord.open(dir);
  await record?.end(EXIT_TERMINATED, null, true);
  if (record) await announce(record, null);
  return true;
}
