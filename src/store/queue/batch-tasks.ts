// The tasks of the queue's batches. Their records say all that a batch's file does, so a damaged one loses nothing.
import { byTurn } from "../../model/queue.ts";
import { runsFolder } from "../record/layout.ts";
import { runCandidates } from "../record/locate.ts";
import { readState } from "../record/status-files.ts";
import { type Batch, batchIds, DamagedQueue, mayHaveWaitingTasks, readBatch } from "./queue-files.ts";
import { isWaiting } from "./queued-record.ts";

/** Reads a batch from its file, or failing that from every record. */
export function loadBatch(batch: string): Batch {
  try {
    return readBatch(batch);
  } catch (error) {
    if (!(error instanceof DamagedQueue)) throw error;
  }
  const members = runCandidates().flatMap(({ id, dir }) => {
    const { state } = readState(dir);
    return state?.queue?.batch === batch ? [{ id, agent: state.agent, queue: state.queue }] : [];
  }).sort((a, b) => byTurn(a.queue, b.queue));
  const after = members[0]?.queue.after;
  return {
    schema: "agent-stream/queue-batch/1",
    id: batch,
    agent: members[0]?.agent ?? null,
    after: after ? `${runsFolder()}/${after}` : null,
    tasks: members.map(({ id }) => id),
  };
}

/** Also finds the tasks whose saved environment has been deleted. */
export function hasWaitingTasks(): boolean {
  return mayHaveWaitingTasks() ||
    batchIds().some((batch) => loadBatch(batch).tasks.some((id) => isWaiting(`${runsFolder()}/${id}`)));
}
