import type { Activity } from "../../model/activity/activity.ts";
import { sanitiseLine } from "../../base/text/sanitise.ts";
import { Narrator } from "../../agents/narrator/narrator.ts";
import { HealthChanges, type HealthListener } from "../notify/health-changes.ts";
import { headerIsBroken } from "../../store/record/header-file.ts";
import { postedAnswer, stopWasPosted } from "../../store/record/inbox.ts";
import type { DisplayWriter } from "../../store/record/display-writer.ts";
import { MAX_FILE_BYTES, recordPath } from "../../store/record/layout.ts";
import { placeCapture, prepareCapture, writeMarker } from "../../store/record/markers.ts";
import type { RawCapture } from "../../store/record/raw-capture.ts";
import { halveReserve } from "../../store/record/disk-reserve.ts";
import type { Overflow } from "../../store/record/tail.ts";
import { createRenderer } from "../../agents/decode/create-renderer.ts";
import { EXIT_SKIPPED_LINES } from "../../agents/decode/renderer.ts";
import type { LoggedRequest } from "../../model/state/requests.ts";
import type { Header } from "../../model/state/header.ts";
import { INCOMPLETE, settleOutcome, type StopCause } from "../../model/state/outcome.ts";
import { type RunState, TEXT_FORMAT } from "../../model/state/run-state.ts";
import { describeError, UserError } from "../../base/os/errors.ts";
import { readRegularFile } from "../../base/os/files.ts";
import { EXIT_NOT_FOUND } from "../../base/os/programs.ts";
import { settlesWithin, sleep, Timer } from "../../base/os/time.ts";
import { formatDuration } from "../../base/text/units.ts";
import { explainFailure, saveAnswer } from "./explain-failure.ts";
import { HeartbeatWriter } from "../heartbeat-writer.ts";
import { openRecord } from "./open-record.ts";
import type { RunPlan } from "./plan-run.ts";
import { SafeRenderer } from "./safe-renderer.ts";
import { startWorker } from "./start-worker.ts";
import type { RunningWorker } from "./running-worker.ts";
import { describeChanges } from "../../store/worktree.ts";

const RELEASE_MS = 100;
const SHUTDOWN_SPREAD_MS = 300;
const VIEWER_PATIENCE_MS = 1000;

/** Something that shows the run as it happens. The recorder never waits for it while the worker lives. */
export interface Viewer {
  /** The record has grown. */
  wake(): void;
  /** Whether it showed everything, once it has finished. */
  readonly shownAll: Promise<boolean>;
}

/** Supervises one worker and writes its record. */
export class Recorder {
  readonly header: Header;
  readonly journal: DisplayWriter;
  /** Why the worker could not be started, if it could not. */
  startFailure: UserError | null = null;
  readonly #plan: RunPlan;
  readonly #raw: RawCapture;
  readonly #name: Disposable;
  readonly #heart: HeartbeatWriter;
  readonly #announcer: HealthChanges;
  readonly #renderer: SafeRenderer;
  /** The recorder's own remarks go through a narrator too, so that they are cleaned like any others. */
  readonly #remarks = new Narrator("agent-stream");
  readonly #timers = { linger: new Timer(), release: new Timer(), timeout: new Timer() };
  #running: RunningWorker | null = null;
  #viewer: Viewer | null = null;
  #stoppedBy: StopCause | null = null;
  #limitReached: string | null = null;
  #askedToCancel = false;
  #toldOfObstacle = false;
  #toldOfFault = false;

  /** Creates the record. Nothing is started until `run`. */
  constructor(plan: RunPlan, listeners: readonly HealthListener[] = []) {
    const { dir, format } = plan.header;
    this.#plan = plan;
    this.#heart = new HeartbeatWriter(dir, plan.stallAfterMs, plan.idleTimeoutMs);
    this.#announcer = new HealthChanges(listeners);
    // The heartbeat comes first: an open state without one could never be known to have crashed.
    const record = openRecord(plan, () => this.#heart.beat(null));
    ({ header: this.header, raw: this.#raw, journal: this.journal, name: this.#name } = record);
    this.#heart.findObstacle = () => [this.#raw.catchUp(), this.journal.catchUp()].find(Boolean) ?? null;
    this.journal.onSaved = (state) => this.#announcer.observe(state, this.#heart.last, true);
    this.#renderer = new SafeRenderer(createRenderer(format, {
      lastMessage: () => readRegularFile(recordPath(dir, "lastMessage"), MAX_FILE_BYTES).text,
      usageReport: () => readRegularFile(recordPath(dir, "usage"), MAX_FILE_BYTES).text,
      session: plan.launch.session,
      earlierUsage: plan.earlierUsage,
    }));
  }

  /** The requests that wait for a person, oldest first. */
  get openRequests(): LoggedRequest[] {
    return this.#running?.worker.exited ? [] : this.#running?.requests?.open ?? [];
  }

  get stderrOverflow(): Overflow | null {
    return this.#raw.stderrOverflow;
  }

  get #workerIsOver(): boolean {
    return this.#running !== null && this.#running.worker.exited && !this.#running.restarting;
  }

  /** Starts the worker before it returns, runs it to its end, and completes the record. */
  async run(viewer: Viewer | null = null): Promise<RunState> {
    this.#viewer = viewer;
    if (headerIsBroken(this.header.dir)) {
      this.#remarks.warning("header.json is not a JSON object, so it is ignored; check its commas and quotes");
      this.#write(this.#remarks.take());
    }
    const exit = await this.#supervise();
    this.#write(this.#renderer.end());
    await this.#allowForShutdown();
    await this.#conclude(exit);
    return this.journal.state;
  }

  /** Stops the worker for a person. Asking twice skips the grace period. */
  cancel(): void {
    this.#askedToCancel = true;
    if (this.#stoppedBy !== null || this.#workerIsOver) return this.#running?.worker.kill();
    this.#stop("person");
  }

  /** Tells of a bug in a timer or a listener, once. It is no reason to end the run. */
  noteFault(error: unknown): void {
    if (this.#toldOfFault) return;
    this.#toldOfFault = true;
    this.#remarks.warning(`the recorder met an internal error, and carries on: ${describeError(error)}`);
    this.#write(this.#remarks.take());
  }

  /** Acts on what `answer` and `stop` have left in the record. Also done at every beat. */
  checkInbox(): void {
    if (this.journal.closed) return;
    if (this.#stoppedBy === null && stopWasPosted(this.header.dir)) this.#stop("person");
    for (const { id } of this.openRequests) {
      const answer = postedAnswer(this.header.dir, id);
      if (answer) this.#running?.requests?.answer(id, answer);
      if (answer) this.#write(this.#renderer.release());
    }
  }

  async #supervise(): Promise<number> {
    const { timeoutMs, installHint } = this.#plan;
    try {
      this.#running = startWorker(this.#plan, this.#renderer.inner, {
        onStdout: (bytes) => this.#onStdout(bytes),
        onStderr: (bytes) => this.#onStderr(bytes),
        onSent: (line) => this.#raw.saveSent(line),
        onTold: () => this.#write(this.#renderer.release()),
        onLinger: () => this.#noteStop("lingering"),
      });
      this.#heart.start(() => this.#running?.worker ?? null, () => this.#afterBeat());
      if (timeoutMs !== null) this.#timers.timeout.start(timeoutMs, () => this.#reach("--timeout", timeoutMs));
      return await this.#running.finished;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const hint = error.exitCode === EXIT_NOT_FOUND ? ` ${installHint}` : "";
      this.startFailure = new UserError(error.message + hint, error.exitCode);
      return error.exitCode;
    } finally {
      for (const timer of Object.values(this.#timers)) timer.cancel();
    }
  }

  #onStdout(bytes: Uint8Array): void {
    this.#raw.saveStdout(bytes);
    this.#heart.noteOutput();
    const activities = this.#renderer.push(bytes);
    this.#write(activities);
    const { linger, release } = this.#timers;
    if (this.#plan.header.format === TEXT_FORMAT) {
      release.start(RELEASE_MS, () => this.#write(this.#renderer.release()));
    }
    // A dialogue knows better when its conversation is over.
    if (this.#plan.launch.dialogue) return;
    // Keep-alive events say nothing, so they do not put the grace period off.
    if (!this.#renderer.settled) linger.cancel();
    else if (activities.length > 0 || !linger.running) linger.start(this.#plan.lingerMs, () => this.#stop("lingering"));
  }

  #onStderr(bytes: Uint8Array): void {
    this.#raw.saveStderr(bytes);
    this.#heart.noteOutput();
    this.#viewer?.wake();
  }

  #afterBeat(): void {
    const { idleTimeoutMs } = this.#plan;
    // Waiting for a person is not idleness, and neither is waiting to be stopped after a verdict.
    const isIdle = idleTimeoutMs !== null && this.#heart.quietMs >= idleTimeoutMs && this.openRequests.length === 0;
    if (isIdle && !this.#renderer.settled) this.#reach("--idle-timeout", idleTimeoutMs);
    this.#tellOfObstacle(this.#heart.last?.obstacle);
    this.#announcer.observe(this.journal.saved, this.#heart.last, false);
    // Last, or a request answered just now would leave its whole wait to be judged as silence.
    this.checkInbox();
  }

  #tellOfObstacle(obstacle: string | undefined): void {
    if (this.#toldOfObstacle === (obstacle !== undefined)) return;
    this.#toldOfObstacle = obstacle !== undefined;
    if (obstacle) this.#remarks.warning(`the record cannot be written (${obstacle}); the worker carries on`);
    else this.#remarks.note("the record can be written again");
    this.#write(this.#remarks.take());
  }

  #reach(limit: string, ms: number): void {
    if (this.#stoppedBy === null) {
      this.#limitReached = `timed out: the run reached its ${limit} of ${
        ms < 1000 ? `${ms}ms` : formatDuration(ms / 1000)
      }`;
    }
    this.#stop("limit");
  }

  #stop(cause: StopCause): void {
    if (this.#noteStop(cause)) this.#running?.stop();
  }

  /** Returns false when it is too late: the first cause is the one that counts. */
  #noteStop(cause: StopCause): boolean {
    if (this.#stoppedBy !== null || !this.#running || this.#workerIsOver) return false;
    this.#stoppedBy = cause;
    if (cause === "lingering") this.#remarks.warning("the agent did not exit when its turn was over; stopping it");
    else this.#remarks.note("stopping the agent and everything it started");
    this.#write(this.#remarks.take());
    return true;
  }

  /** A shutdown signals every process, and a seat whose worker got it first must not pass for finished. */
  async #allowForShutdown(): Promise<void> {
    if (!this.header.seat || !this.#running || this.#stoppedBy !== null || this.journal.state.result) return;
    await sleep(SHUTDOWN_SPREAD_MS);
    if (this.#askedToCancel) this.#stoppedBy = "person";
  }

  async #conclude(exit: number): Promise<void> {
    const { dir, worktree } = this.header;
    const { result } = this.journal.state;
    const outcome = settleOutcome(exit, result?.kind ?? null, this.#stoppedBy);
    const losses = await this.#raw.close();
    const captured = losses.length === 0;
    halveReserve(dir);
    this.#raw.writeMarkers();
    prepareCapture(dir, captured);
    writeMarker(dir, "render", this.#renderer.skipped > 0 ? EXIT_SKIPPED_LINES : 0);
    losses.push(...saveAnswer(dir, this.#renderer.answer), ...this.journal.losses());
    // The worst comes last, since the state keeps only the last warning.
    for (const loss of losses.reverse()) this.#remarks.warning(INCOMPLETE + loss);
    if (worktree) this.#remarks.worktreeChanges(describeChanges(worktree));
    if (outcome === "failed" || outcome === "error") {
      const ownCause = this.#stoppedBy === "limit" ? this.#limitReached : this.startFailure?.message ?? null;
      explainFailure(
        { ownCause, admitted: result?.kind === "error", stderrTail: this.#raw.stderrTail },
        this.header,
        this.#remarks,
      );
    }
    const { elapsedSeconds } = this.journal;
    this.#write([...this.#remarks.take(), { kind: "end", outcome, exit, elapsedSeconds, record: sanitiseLine(dir) }]);

    // Whoever sees the run ended may take its name at once.
    this.#name[Symbol.dispose]();
    this.#heart.stop(this.journal.close(captured, exit));
    this.#announcer.observe(this.journal.state, null, true);
    this.#viewer?.wake();
    const shown = (this.#viewer?.shownAll ?? Promise.resolve(true)).then((all) =>
      writeMarker(dir, "terminal", all ? 0 : 1)
    );
    // A slow pane corrects this later; the record does not wait for it.
    if (!await settlesWithin(VIEWER_PATIENCE_MS, shown)) writeMarker(dir, "terminal", 1);
    placeCapture(dir, captured);
    await this.#announcer.settle();
  }

  #write(activities: Activity[]): void {
    if (activities.length === 0 || this.journal.closed) return;
    this.journal.write(activities);
    this.#heart.noteOutput();
    this.#viewer?.wake();
  }
}
