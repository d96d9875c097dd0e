import type { Activity, Usage } from "../../model/activity/activity.ts";

export const EXIT_SKIPPED_LINES = 5;

/** Turns one worker's output into activities, one batch per read. */
export interface Renderer {
  push(bytes: Uint8Array): Activity[];
  end(): Activity[];
  /** Gives up lines that were held back in case more followed. Called when the output pauses. */
  release?(): Activity[];
  /** Whether the output since the last call showed real work that gave no activity. */
  takeProgress?(): boolean;
  /** How many lines could not be understood. */
  readonly skipped: number;
  /** The final answer as the agent wrote it. Complete after `end`. */
  readonly answer: string | null;
  /** Whether the agent has given its verdict and has nothing left open, so that it ought to exit. */
  readonly settled: boolean;
}

export interface RenderOptions {
  /** What the runs that this one continues have used, for agents whose totals run on across a resume. */
  earlierUsage?: Usage;
  /** Tells usage as soon as it changes, for a run with a cap, and not at the next break in the prose. */
  usageAtOnce?: boolean;
  /** The session id, where the command that started the agent chose it. */
  session?: string;
  /** What the agent wrote to its usage file, if anything. Asked for once its output has ended. */
  usageReport?: () => string | null;
  /** For `text`: the final answer, if the worker has saved one. */
  lastMessage?: () => string | null;
}
