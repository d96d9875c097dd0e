/**
 * agent-stream as a library. Activities flow through the streams in batches, one per read.
 *
 * ```ts
 * await Deno.stdin.readable
 *   .pipeThrough(render("claude-json"))
 *   .pipeThrough(present())
 *   .pipeThrough(new TextEncoderStream())
 *   .pipeTo(Deno.stdout.writable);
 * ```
 * @module
 */
import type { Activity } from "./model/activity/activity.ts";
import { DisplayReader } from "./model/activity/line-reader.ts";
import { LineWriter } from "./model/activity/encode.ts";
import { Notifier } from "./recorder/notify/notifier.ts";
import { notifying } from "./recorder/notify/health-changes.ts";
import { Presenter } from "./ui/cards/presenter.ts";
import { planRun } from "./recorder/headless/plan-run.ts";
import { Recorder } from "./recorder/headless/recorder.ts";
import { AUTO_FORMAT, createRenderer } from "./agents/decode/create-renderer.ts";
import { type RunIdentity as WholeIdentity, type RunState, UNKNOWN_IDENTITY } from "./model/state/run-state.ts";
import { Tracker } from "./model/state/tracker.ts";
import { UserError } from "./base/os/errors.ts";
import { printProblem } from "./base/os/stdio.ts";
import type { Env } from "./base/text/capabilities.ts";
import { chooseContext } from "./ui/pane/choose-context.ts";
import { isDemo } from "./agents/demo/demo.ts";
import type { RunOptions } from "./model/run-spec.ts";

export type { Activity, Usage } from "./model/activity/activity.ts";
export type { Permission } from "./model/state/requests.ts";
export type { Env, RunOptions, RunState };

/** Optional, so that an identity that a program wrote out for 0.1.0 is still one. */
type LaterKey = "resume" | "why_fresh" | "written_by" | "queue";
export type RunIdentity = Omit<WholeIdentity, LaterKey> & Partial<Pick<WholeIdentity, LaterKey>>;

/** An agent's output to activities. Without a format it is detected; an unknown one throws at once. */
export function render(format: string = AUTO_FORMAT): TransformStream<Uint8Array, Activity[]> {
  return batches(createRenderer(format));
}

/** Activity lines, such as a `display.txt`, to activities. */
export function parseLines(): TransformStream<Uint8Array, Activity[]> {
  return batches(new DisplayReader());
}

/** Activities to activity lines. */
export function encodeLines(): TransformStream<Activity[], string> {
  const writer = new LineWriter();
  return batches({ push: (activities: Activity[]) => writer.encode(activities), end: () => "" });
}

export interface PresentOptions {
  /** Decides colour, Unicode, theme and width as it does for the command. Default: none of them, and 80 columns. */
  env?: Env;
  /** Whether the text is bound for a terminal. Default: no. */
  isTerminal?: boolean;
  /** That terminal's width. */
  columns?: number;
  /** A folder of the git project whose config and themes apply. Default: none. */
  projectDir?: string;
  /** Told once when a theme or config is broken. Default: one line on stderr. */
  onWarning?: (warning: string) => void;
}

/** Activities to pane text. */
export function present(
  { env = {}, isTerminal = false, columns, projectDir, onWarning = printProblem }: PresentOptions = {},
): TransformStream<Activity[], string> {
  const { context, warning } = chooseContext(env, isTerminal, columns ?? null, projectDir ?? null);
  if (warning) onWarning(warning);
  return batches<Activity[], string>(new Presenter(context));
}

export interface TrackOptions {
  /** What no stream tells, such as the run's id and task. Default: all null. */
  identity?: Partial<RunIdentity>;
  /** The clock, in milliseconds. */
  now?: () => number;
}

/** Activities to the run's state after each batch. */
export function track({ identity, now = Date.now }: TrackOptions = {}): TransformStream<Activity[], RunState> {
  const tracker = new Tracker({ ...UNKNOWN_IDENTITY, ...identity }, now());
  return new TransformStream({
    transform(activities, out) {
      tracker.push(activities, now());
      out.enqueue(tracker.snapshot());
    },
  });
}

export interface Recording {
  /** The record's folder, which exists already. */
  readonly dir: string;
  /** The final state, once the record is complete. */
  readonly ended: Promise<RunState>;
  /** The state as it is now. */
  state(): RunState;
  /** Stops the worker as Ctrl-C would. A second call does not wait for it. */
  cancel(): void;
}

/**
 * Starts a worker and records it, with no pane and no signal handlers, and notifies nobody unless `notify` is given.
 * Needs Deno. Throws when the options are wrong or the record cannot be made. A worker that cannot start is a run that failed.
 */
export function record(options: RunOptions): Recording {
  if (!("Deno" in globalThis)) {
    throw new UserError("record() needs Deno. From Node, start `agent-stream run --detach` as a child process.");
  }
  // The demo's worker is this same program, which here would be the caller's, starting itself without end.
  if (isDemo(options.agent) && !options.command?.length) {
    throw new UserError("the demo needs the agent-stream program. Use `agent-stream run --agent demo`.");
  }
  const recorder = new Recorder(
    planRun(options, Date.now()),
    // Pushes are sent by this same program, which here would be the caller's.
    options.notify ? [notifying(new Notifier(options.notify, { pushes: false }))] : [],
  );
  return {
    dir: recorder.header.dir,
    ended: recorder.run(),
    state: () => recorder.record.state,
    cancel: () => recorder.cancel(),
  };
}

function batches<In, Out extends { length: number }>(
  stage: { push(input: In): Out; end(): Out },
): TransformStream<In, Out> {
  const pass = (batch: Out, out: TransformStreamDefaultController<Out>): void => {
    if (batch.length > 0) out.enqueue(batch);
  };
  return new TransformStream({
    transform: (input, out) => pass(stage.push(input), out),
    flush: (out) => pass(stage.end(), out),
  });
}
