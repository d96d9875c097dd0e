import type { RunEntry } from "../../monitor/entry.ts";
import { localRuns } from "../../monitor/local-runs.ts";
import { systemTable } from "../../base/processes/process-table.ts";
import { sleep } from "../../base/os/time.ts";

const PATIENCE_MS = 5000;
const LOOK_MS = 200;

/** This computer's runs. One of these names whose agent has just died is neither live nor over, and is waited for. */
export async function settledRuns(names: readonly string[]): Promise<RunEntry[]> {
  for (const giveUpAt = performance.now() + PATIENCE_MS;; await sleep(LOOK_MS)) {
    const runs = await localRuns();
    if (performance.now() > giveUpAt || !runs.some((run) => names.includes(run.name ?? "") && isEnding(run))) {
      return runs;
    }
  }
}

function isEnding({ open, snapshot }: RunEntry): boolean {
  const worker = open && snapshot?.heartbeat?.recorder === "alive" ? snapshot.heartbeat.beat.worker : null;
  return worker !== null && systemTable.get(worker.pid)?.started !== worker.started;
}
