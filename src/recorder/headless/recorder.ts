import { collectGarbageIfDue } from "../../base/system/collect-garbage.ts";
import { stayAwake } from "../../base/system/stay-awake.ts";
import type { Activity } from "../../model/activity/activity.ts";
import { HealthChanges, type HealthListener } from "../notify/health-changes.ts";
import { headerIsBroken } from "../../store/record/header-file.ts";
import { postedAnswer, stopWasPosted } from "../../store/record/inbox.ts";
import type { RecordWriter } from "../../store/record/writer.ts";
import { writeMarker } from "../../store/record/ending-files.ts";
import { EXIT_SKIPPED_LINES } from "../../agents/decode/renderer.ts";
import type { LoggedRequest } from "../../model/state/requests.ts";
import type { Header } from "../../model/state/header.ts";
import { type Ending, settleOutcome } from "../../model/state/outcome.ts";
import { type RunState, type StopCause, TEXT_FORMAT } from "../../model/state/run-state.ts";
import { describeError, UserError } from "../../base/os/errors.ts";
import { SIGNAL_EXITS } from "../../base/os/programs.ts";
import { settlesWithin, sleep, Timer } from "../../base/os/time.ts";
import { formatDuration } from "../../base/text/units.ts";
import { explainFailure } from "../explain-failure.ts";
import { HeartbeatWriter } from "../heartbeat-writer.ts";
import { describeCap, passedCap, uncheckedCaps } from "./caps.ts";
import { openRecord } from "./open-record.ts";
import type { RunPlan } from "./plan-run.ts";
import { isOver, type RunningWorker } from "./two-way-worker.ts";
import { changedPathFacts } from "../../store/worktree-diff.ts";
import { describeChanges } from "../../store/worktree.ts";
import { factSentence, remark } from "../../model/activity/facts.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import type { Supervisor } from "./supervisor.ts";
import { runSteps, type StepsResult } from "./run-steps.ts";

const OUTPUT_CUT_OFF = "the output may be cut off: a process that the worker left behind had not finished printing";
const SHUTDOWN_SPREAD_MS = 300;
const VIEWER_PATIENCE_MS = 1000;

/** Something that shows the run as it happens. The recorder never waits for it while the worker lives. */
export interface Viewer {
  /** The record has grown. */
  wake(): void;
  /** Whether it showed everything, once it has finished. */
  readonly shownAll: Promise<boolean>;
}

/** Keeps the record and the heartbeat of one run, and stops whichever of its steps is running when it must. */
export class Recorder implements Supervisor {
  readonly header: Header;
  readonly record: RecordWriter;
  /** Why the worker could not be started, if it could not. */
  startFailure: UserError | null = null;
  readonly #plan: RunPlan;
  readonly #name: Disposable;
  readonly #lock: Disposable | null;
  readonly #heartbeat: HeartbeatWriter;
  readonly #healthChanges: HealthChanges;
  readonly #timeout = new Timer();
  readonly #toldOfCaps = new Set<string>();
  #running: RunningWorker | null = null;
  #viewer: Viewer | null = null;
  #stoppedBy: StopCause | null = null;
  #limitReached: string | null = null;
  /** A stop that came as one step had ended. It counts only if another was to follow. */
  #lateStop: StopCause | null = null;
  #isWaitingToExit = (): boolean => false;
  #toldOfObstacle = false;
  #toldOfFault = false;
  #sawStart = false;
  #isSuspended = false;

  /** Creates the record. Nothing is started until `run`. */
  constructor(plan: RunPlan, listeners: readonly HealthListener[] = []) {
    const { dir, spec } = plan.header;
    this.#plan = plan;
    this.#heartbeat = new HeartbeatWriter(dir, spec.stallAfterMs, spec.idleTimeoutMs);
    this.#healthChanges = new HealthChanges(listeners);
    // The heartbeat comes first: an open state without one could never be known to have crashed.
    ({ record: this.record, name: this.#name, lock: this.#lock } = openRecord(plan, (lock) => {
      this.#heartbeat.lock = lock;
      this.#heartbeat.beat(null);
    }));
    this.header = this.record.header;
    this.#heartbeat.findObstacle = () => this.record.catchUp();
    this.record.onSaved = (state) => {
      this.#healthChanges.observe(state, this.#heartbeat.last, true);
      collectGarbageIfDue();
    };
  }

  /** The requests that wait for a person, oldest first. */
  get openRequests(): LoggedRequest[] {
    return this.#running?.worker.exited ? [] : this.record.requests.open;
  }

  /** Starts the worker before it returns, runs it to its end, and completes the record. */
  async run(viewer: Viewer | null = null): Promise<RunState> {
    this.#viewer = viewer;
    if (headerIsBroken(this.header.dir)) {
      this.write([remark("warn", "header.json is not a JSON object, so it is ignored; check its commas and quotes")]);
    }
    this.write(this.#plan.caps.map((cap) => remark("note", describeCap(cap))));
    const { timeoutMs } = this.#plan.header.spec;
    const steps = runSteps(this.#plan, this, (error) => this.startFailure = error);
    stayAwake(true);
    this.#heartbeat.start(() => this.#isSuspended ? null : this.#running?.worker ?? null, () => this.#afterBeat());
    if (typeof timeoutMs === "number") this.#timeout.start(timeoutMs, () => this.#reach("--timeout", timeoutMs));
    const result = await steps.finally(() => this.#timeout.cancel());
    await this.#allowForShutdown(result.exit);
    await this.#conclude(result);
    return this.record.state;
  }

  /** Stops the worker for a person. Asking twice skips the grace period. */
  cancel(): void {
    const isRepeat = this.#stoppedBy !== null || (this.#running !== null && isOver(this.#running));
    this.#stop("person");
    if (isRepeat && !this.#isSuspended) this.#running?.worker.kill();
  }

  /** Tells of a bug in a timer or a listener, once. It is no reason to end the run. */
  noteFault(error: unknown): void {
    if (this.#toldOfFault) return;
    this.#toldOfFault = true;
    this.write([remark("warn", `the recorder met an internal error, and carries on: ${describeError(error)}`)]);
  }

  /** Acts on what `answer` and `stop` have left in the record. Also done at every beat. */
  checkInbox(): void {
    if (this.record.closed) return;
    if (this.#stoppedBy === null && stopWasPosted(this.header.dir)) this.#stop("person");
    for (const { id } of this.openRequests) {
      const answer = postedAnswer(this.header.dir, id);
      if (answer) this.#running?.answer?.(id, answer);
    }
  }

  checkStop(): StopCause | null {
    const isBetweenSteps = this.#running !== null && isOver(this.#running);
    if (isBetweenSteps && passedCap(this.#plan.caps, this.record.state)) this.#lateStop ??= "limit";
    return this.#stoppedBy ??= this.#lateStop;
  }

  supervise(running: RunningWorker, isWaitingToExit = (): boolean => false): Promise<number> {
    const isLaterStep = this.#running !== null;
    this.#running = running;
    this.#isWaitingToExit = isWaitingToExit;
    if (isLaterStep) {
      this.#heartbeat.noteMembers([]);
      // So that a crash from now on leaves this process to be found.
      this.#heartbeat.beat(running.worker);
    }
    return running.finished;
  }

  suspendLimits(): Disposable {
    const timeout = this.#timeout.pause();
    this.#isSuspended = true;
    return {
      [Symbol.dispose]: (): void => {
        this.#isSuspended = false;
        this.noteOutput();
        timeout.resume();
      },
    };
  }

  write(activities: readonly Activity[]): void {
    if (activities.length === 0 || this.record.closed) return;
    this.record.write(activities);
    this.noteOutput();
    this.#noteCalls(activities);
    this.#keepCaps();
    this.wakeViewer();
  }

  noteOutput(): void {
    this.#heartbeat.noteOutput();
  }

  wakeViewer(): void {
    this.#viewer?.wake();
  }

  #afterBeat(): void {
    const { idleTimeoutMs = null } = this.#plan.header.spec;
    // Waiting for a person is not idleness, and neither is waiting to be stopped after a verdict.
    const isIdle = idleTimeoutMs !== null && this.#heartbeat.quietMs >= idleTimeoutMs && this.openRequests.length === 0;
    if (isIdle && !this.#isSuspended && !this.#isWaitingToExit()) this.#reach("--idle-timeout", idleTimeoutMs);
    this.#tellOfObstacle(this.#heartbeat.last?.obstacle);
    this.#healthChanges.observe(this.record.saved, this.#heartbeat.last, false);
    // After that, or a request answered just now would leave its whole wait to be judged as silence.
    this.checkInbox();
    collectGarbageIfDue();
  }

  #tellOfObstacle(obstacle: string | undefined): void {
    if (this.#toldOfObstacle === (obstacle !== undefined)) return;
    this.#toldOfObstacle = obstacle !== undefined;
    if (obstacle) this.write([remark("warn", `the record cannot be written (${obstacle}); the worker carries on`)]);
    else this.write([remark("note", "the record can be written again")]);
  }

  #keepCaps(): void {
    if (this.#plan.caps.length === 0) return;
    const { state } = this.record;
    this.write(this.#newCapWarnings(false));
    // An agent that has given its verdict spends no more, and may still be saving its conversation.
    if (!this.#isWaitingToExit() && this.#running && !isOver(this.#running) && passedCap(this.#plan.caps, state)) {
      this.#stop("limit");
    }
  }

  #newCapWarnings(hasEnded: boolean): Activity[] {
    const fresh = uncheckedCaps(this.#plan.caps, this.record.state, hasEnded).filter((text) =>
      !this.#toldOfCaps.has(text)
    );
    for (const text of fresh) this.#toldOfCaps.add(text);
    return fresh.map((text) => remark("warn", text));
  }

  #reach(limit: string, ms: number): void {
    if (this.#stoppedBy === null) {
      this.#limitReached = `timed out: the run reached its ${limit} of ${
        ms < 1000 ? `${ms}ms` : formatDuration(ms / 1000)
      }`;
    }
    this.#stop("limit");
  }

  /** The first cause is the one that counts. */
  #stop(cause: StopCause): void {
    if (this.#stoppedBy !== null) return;
    if (!this.#running || isOver(this.#running)) return void (this.#lateStop ??= cause);
    this.#stoppedBy = cause;
    this.write([remark("note", "stopping the agent and everything it started")]);
    this.#running.stop();
  }

  /**
   * A shutdown, or a parent run's stop, signals every process. A run whose worker got it first has not failed, and a
   * seat must not pass for finished.
   */
  async #allowForShutdown(exit: number): Promise<void> {
    if (!this.header.seat && exit !== SIGNAL_EXITS.SIGTERM) return;
    if (!this.#running || this.#stoppedBy !== null || this.record.state.result) return;
    await sleep(SHUTDOWN_SPREAD_MS);
    if (this.#lateStop === "person") this.#stoppedBy = "person";
  }

  async #conclude({ exit, lingered, rejected, skippedLines, outputCutOff }: StepsResult): Promise<void> {
    const { dir, worktree } = this.header;
    const verdict = this.record.state.result?.kind ?? null;
    const stoppedBy = this.#stoppedBy ?? (lingered ? "lingering" : null);
    const ending: Ending = {
      exit,
      verdict,
      stoppedBy,
      turnOpen: false,
      rejected: stoppedBy === "person" ? null : rejected,
    };
    await this.record.finishRaw(outputCutOff ? [OUTPUT_CUT_OFF] : []);
    writeMarker(dir, "render", skippedLines ? EXIT_SKIPPED_LINES : 0);
    const remarks: Activity[] = worktree ? [factSentence("changes", truncateLine(describeChanges(worktree), 240))] : [];
    const paths = worktree && await changedPathFacts(worktree);
    if (paths) remarks.unshift({ kind: "fact", facts: paths });
    if (!this.startFailure) remarks.unshift(...this.#newCapWarnings(true));
    const overCap = passedCap(this.#plan.caps, this.record.state);
    const ownCause = (stoppedBy === "limit" ? this.#limitReached : this.startFailure?.message) ?? overCap;
    if (overCap !== null) {
      if (overCap === ownCause && stoppedBy !== "person") ending.rejected = overCap;
      else remarks.push(remark("warn", overCap));
    }
    if (rejected !== null && ownCause !== null) ending.rejected = `${rejected}; ${ownCause}`;
    if (["failed", "error"].includes(settleOutcome(ending)) && (rejected === null || ownCause !== null)) {
      const { stderrTail } = this.record.raw;
      const lastError = this.record.state.last_error ?? "";
      remarks.push(...explainFailure({ ownCause, admitted: verdict === "error", stderrTail, lastError }, this.header));
    }
    // Whoever sees the run ended may take its name at once.
    this.#name[Symbol.dispose]();
    this.#heartbeat.stop(this.record.end(ending, remarks));
    this.#lock?.[Symbol.dispose]();
    stayAwake(false);
    this.#healthChanges.observe(this.record.state, null, true);
    this.#viewer?.wake();
    const shown = (this.#viewer?.shownAll ?? Promise.resolve(true)).then((all) =>
      writeMarker(dir, "terminal", all ? 0 : 1)
    );
    // A slow pane corrects this later; the record does not wait for it.
    if (!await settlesWithin(VIEWER_PATIENCE_MS, shown)) writeMarker(dir, "terminal", 1);
    this.record.seal();
    await this.#healthChanges.settle();
  }

  #noteCalls(activities: readonly Activity[]): void {
    const { format, open_tools, counts } = this.record.state;
    if (format === TEXT_FORMAT) return;
    if (activities.some(({ kind }) => kind === "tool")) this.#heartbeat.noteCall(true);
    this.#heartbeat.noteCall(open_tools.length > 0);
    if (this.#sawStart || counts.tools > 0 || !activities.some(({ kind }) => kind === "start")) return;
    this.#sawStart = true;
    this.#heartbeat.noteMembers(this.#running?.worker.tree.sample() ?? []);
  }
}
