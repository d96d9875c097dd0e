import { recorderStatus } from "../../model/health/heartbeat.ts";
import { Narrator } from "../../agents/narrator/narrator.ts";
import { isRunning } from "../../base/processes/lookup.ts";
import { hostIdentity } from "../../base/processes/host-identity.ts";
import { systemTable } from "../../base/processes/process-table.ts";
import { ProcessTree } from "../../base/processes/process-tree.ts";
import { STOP_GRACE_MS } from "../../base/processes/worker.ts";
import { readHeartbeat, writeHeartbeat } from "../../store/record/heartbeat-file.ts";
import { postStop, stopWasPosted } from "../../store/record/inbox.ts";
import { summariseStderr } from "../stderr-summary.ts";
import { UserError } from "../../base/os/errors.ts";
import { announce } from "./announce.ts";
import { InteractiveRecord, readMemo } from "./record.ts";
import { closeWindow, exitStatus, lastScreen } from "./tmux-client.ts";

const EXIT_TERMINATED = 143;
/** A program that tidies up on a hang-up, a kill or a termination reports it so. */
const EXITS_BY_SIGNAL = [129, 137, EXIT_TERMINATED];

/** Ends the record of a seat whose process has gone, and closes its window. A killed one stays open: it crashed. */
export async function settleSeat(dir: string): Promise<void> {
  const memo = readMemo(dir);
  if (!memo?.pane) return;
  const exit = await exitStatus(memo);
  const cause = exit ? summariseStderr(await lastScreen(memo.pane)) : null;
  {
    using record = await InteractiveRecord.open(dir);
    if (!record) return;
    const beat = readHeartbeat(dir)?.beat;
    if (stopWasPosted(dir)) record.end("cancelled", exit ?? EXIT_TERMINATED);
    else if (exit !== null && !EXITS_BY_SIGNAL.includes(exit)) {
      const out = new Narrator("agent-stream");
      if (cause !== null) out.error(cause);
      record.write(out.take());
      record.end(exit === 0 ? "success" : "failed", exit);
    } else if (beat?.stand_in) writeHeartbeat(dir, { ...beat, stand_in: { ...beat.stand_in, minder: null } });
    if (record.ended) await announce(record, null);
  }
  await closeWindow(memo);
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
  record?.end("cancelled", EXIT_TERMINATED);
  if (record) await announce(record, null);
  return true;
}
