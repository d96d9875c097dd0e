import { Worker, type WorkerSpec } from "../../base/processes/worker.ts";
import type { Requests } from "./requests.ts";

/** A started worker, whether or not it is talked to. */
export interface RunningWorker {
  readonly worker: Worker;
  readonly finished: Promise<number>;
  /** Another worker is about to take the place of this one, so its exit is not the end. */
  readonly restarting?: boolean;
  /** Null for a worker that cannot be answered. */
  readonly requests: Requests | null;
  /** Stops it as politely as it can be stopped. */
  stop(): void;
}

/** Starts a worker that at most gets its task on stdin. */
export function startOneWay(spec: Omit<WorkerSpec, "takesInput">, stdin: string | undefined): RunningWorker {
  const worker = new Worker({ ...spec, takesInput: stdin !== undefined });
  if (stdin !== undefined) worker.send(stdin);
  worker.closeInput();
  return { worker, finished: worker.finished, requests: null, stop: () => worker.stop() };
}
