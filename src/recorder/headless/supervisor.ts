import { RecordWriter } from "../../store/record/writer.ts";
import type { StopCause } from "../../model/state/run-state.ts";
import type { RunningWorker } from "./two-way-worker.ts";
import type { Activity } from "../../model/activity/activity.ts";

/** What the steps of a run (its set-up, its agent and its check) need of the recorder. */
export interface Supervisor {
  readonly record: RecordWriter;
  /** Why the run is being stopped, if it is. No step starts after that. */
  checkStop(): StopCause | null;
  /** Makes this the process that is watched, limited and stopped, and resolves to its exit status. */
  supervise(running: RunningWorker, isWaitingToExit?: () => boolean): Promise<number>;
  /** Until it is disposed of, no process is watched, and time counts towards neither of the run's timeouts. */
  suspendLimits(): Disposable;
  /** Adds lines to the record, which counts as output. */
  write(activities: readonly Activity[]): void;
  /** There was real output that gave no line. */
  noteOutput(): void;
  /** The record has grown in some other way. */
  wakeViewer(): void;
}
