import type { Activity } from "../../model/activity/activity.ts";
import { HealthChanges, type HealthListener } from "../notify/health-changes.ts";
import { headerIsBroken } from "../../store/record/header-file.ts";
import { postedAnswer, stopWasPosted } from "../../store/record/inbox.ts";
import type { RecordWriter } from "../../store/record/writer.ts";
import { MAX_FILE_BYTES, recordPath } from "../../store/record/layout.ts";
import { writeMarker } from "../../store/record/ending-files.ts";
import { createRenderer } from "../../agents/decode/create-renderer.ts";
import { EXIT_SKIPPED_LINES, type Renderer } from "../../agents/decode/renderer.ts";
import type { LoggedRequest } from "../../model/state/requests.ts";
import type { Header } from "../../model/state/header.ts";
import { settleOutcome } from "../../model/state/outcome.ts";
import { type RunState, type StopCause, TEXT_FORMAT } from "../../model/state/run-state.ts";
import { describeError, UserError } from "../../base/os/errors.ts";
import { readRegularFile } from "../../base/os/files.ts";
import { EXIT_NOT_FOUND } from "../../base/os/programs.ts";
import { settlesWithin, sleep, Timer } from "../../base/os/time.ts";
import { formatDuration } from "../../base/text/units.ts";
import { explainFailure } from "../explain-failure.ts";
import { HeartbeatWriter } from "../heartbeat-writer.ts";
import { LingerTimer } from "./linger-timer.ts";
import { openRecord } from "./open-record.ts";
import type { RunPlan } from "./plan-run.ts";
import { StderrProgress } from "./stderr-progress.ts";
import { startWorker } from "./start-worker.ts";
import type { RunningWorker } from "./two-way-worker.ts";
import { describeChanges } from "../../store/worktree.ts";
import { factSentence, remark } from "../../model/activity/facts.ts";
import { truncateLine } from "../../base/text/sanitise.ts";

const OUTPUT_CUT_OFF = "the output may be cut off: a process that the worker left behind had not finished printing";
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
  readonly record: RecordWriter;
  /** Why the worker could not be started, if it could not. */
  startFailure: UserError | null = null;
  readonly #plan: RunPlan;
  readonly #name: Disposable;
  readonly #lock: Disposable | null;
  readonly #linger: LingerTimer;
  readonly #heartbeat: HeartbeatWriter;
  readonly #healthChanges: HealthChanges;
  readonly #renderer: Renderer;
  readonly #stderrProgress = new StderrProgress();
  readonly #timers = { release: new Timer(), timeout: new Timer() };
  #running: RunningWorker | null = null;
  #viewer: Viewer | null = null;
  #stoppedBy: StopCause | null = null;
  #limitReached: string | null = null;
  #askedToCancel = false;
  #toldOfObstacle = false;
  #toldOfFault = false;
  #sawStart = false;
  #renderFaults = 0;

  /** Creates the record. Nothing is started until `run`. */
  constructor(plan: RunPlan, listeners: readonly HealthListener[] = []) {
    const { dir, format, spec } = plan.header;
    this.#plan = plan;
    this.#heartbeat = new HeartbeatWriter(dir, spec.stallAfterMs, spec.idleTimeoutMs);
    this.#healthChanges = new HealthChanges(listeners);
    // The heartbeat comes first: an open state without one could never be known to have crashed.
    ({ record: this.record, name: this.#name, lock: this.#lock } = openRecord(plan, (lock) => {
      this.#heartbeat.lock = lock;
      this.#heartbeat.beat(null);
    }));
    this.#linger = new LingerTimer(plan.lingerMs, () => this.#running?.worker.tree, () => {
      if (this.#running?.linger) this.#running.linger();
      else this.#stop("lingering");
    });
    this.header = this.record.header;
    this.#heartbeat.findObstacle = () => this.record.catchUp();
    this.record.onSaved = (state) => this.#healthChanges.observe(state, this.#heartbeat.last, true);
    this.#renderer = createRenderer(format, {
      lastMessage: () => readRegularFile(recordPath(dir, "lastMessage"), MAX_FILE_BYTES).text,
      usageReport: () => readRegularFile(recordPath(dir, "usage"), MAX_FILE_BYTES).text,
      session: plan.launch.session,
      earlierUsage: spec.continues?.usage,
    });
  }

  /** The requests that wait for a person, oldest first. */
  get openRequests(): LoggedRequest[] {
    return this.#running?.worker.exited ? [] : this.record.requests.open;
  }

  get #workerIsOver(): boolean {
    return this.#running !== null && this.#running.worker.exited && !this.#running.restarting;
  }

  /** Starts the worker before it returns, runs it to its end, and completes the record. */
  async run(viewer: Viewer | null = null): Promise<RunState> {
    this.#viewer = viewer;
    if (headerIsBroken(this.header.dir)) {
      this.#write([remark("warn", "header.json is not a JSON object, so it is ignored; check its commas and quotes")]);
    }
    const exit = await this.#supervise();
    this.#render(() => this.#renderer.end());
    await this.#allowForShutdown();
    await this.#conclude(exit);
    return this.record.state;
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
    this.#write([remark("warn", `the recorder met an internal error, and carries on: ${describeError(error)}`)]);
  }

  /** Acts on what `answer` and `stop` have left in the record. Also done at every beat. */
  checkInbox(): void {
    if (this.record.closed) return;
    if (this.#stoppedBy === null && stopWasPosted(this.header.dir)) this.#stop("person");
    for (const { id } of this.openRequests) {
      const answer = postedAnswer(this.header.dir, id);
      if (answer) this.#running?.requests?.answer(id, answer);
      if (answer) this.#render(() => this.#renderer.release?.());
    }
  }

  async #supervise(): Promise<number> {
    const { header: { spec: { timeoutMs = null } }, installHint } = this.#plan;
    try {
      this.#running = startWorker(this.#plan, this.#renderer, {
        onStdout: (bytes) => this.#onStdout(bytes),
        onStderr: (bytes) => this.#onStderr(bytes),
        log: this.record.requests,
        onSent: (line) => this.record.raw.saveSent(line),
        onTold: () => this.#render(() => this.#renderer.release?.()),
        grace: this.#linger,
        onLinger: () => this.#noteStop("lingering"),
      });
      this.#heartbeat.start(() => this.#running?.worker ?? null, () => this.#afterBeat());
      if (timeoutMs !== null) this.#timers.timeout.start(timeoutMs, () => this.#reach("--timeout", timeoutMs));
      return await this.#running.finished;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const hint = error.exitCode === EXIT_NOT_FOUND ? ` ${installHint}` : "";
      this.startFailure = new UserError(error.message + hint, error.exitCode);
      return error.exitCode;
    } finally {
      for (const timer of [this.#linger, ...Object.values(this.#timers)]) timer.cancel();
    }
  }

  #onStdout(bytes: Uint8Array): void {
    this.record.raw.saveStdout(bytes);
    this.#render(() => this.#renderer.push(bytes));
    // Activities count as output when they are written. A timer's keep-alive gives none, and no progress either.
    if (this.#renderer.takeProgress?.() ?? true) this.#noteOutput();
    const { release } = this.#timers;
    if (this.#plan.header.format === TEXT_FORMAT) {
      release.start(RELEASE_MS, () => this.#render(() => this.#renderer.release?.()));
    }
    // A dialogue knows better when its conversation is over.
    if (this.#plan.launch.dialogue) return;
    if (this.#renderer.settled) this.#linger.start();
    else this.#linger.cancel();
  }

  #noteOutput(): void {
    this.#heartbeat.noteOutput();
    this.#linger.noteOutput();
  }

  #onStderr(bytes: Uint8Array): void {
    this.record.raw.saveStderr(bytes);
    if (this.header.format === TEXT_FORMAT || this.#stderrProgress.isNews(bytes)) this.#heartbeat.noteOutput();
    // Even a repeated line may be a test's, and stopping that would turn its failure into a success.
    this.#linger.noteOutput();
    this.#viewer?.wake();
  }

  #afterBeat(): void {
    const { idleTimeoutMs = null } = this.#plan.header.spec;
    // Waiting for a person is not idleness, and neither is waiting to be stopped after a verdict.
    const isIdle = idleTimeoutMs !== null && this.#heartbeat.quietMs >= idleTimeoutMs && this.openRequests.length === 0;
    if (isIdle && !this.#renderer.settled) this.#reach("--idle-timeout", idleTimeoutMs);
    this.#tellOfObstacle(this.#heartbeat.last?.obstacle);
    this.#healthChanges.observe(this.record.saved, this.#heartbeat.last, false);
    // Last, or a request answered just now would leave its whole wait to be judged as silence.
    this.checkInbox();
  }

  #tellOfObstacle(obstacle: string | undefined): void {
    if (this.#toldOfObstacle === (obstacle !== undefined)) return;
    this.#toldOfObstacle = obstacle !== undefined;
    if (obstacle) this.#write([remark("warn", `the record cannot be written (${obstacle}); the worker carries on`)]);
    else this.#write([remark("note", "the record can be written again")]);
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
    if (cause === "lingering") {
      this.#write([remark("warn", "the agent did not exit when its turn was over; stopping it")]);
    } else this.#write([remark("note", "stopping the agent and everything it started")]);
    return true;
  }

  /** A shutdown signals every process, and a seat whose worker got it first must not pass for finished. */
  async #allowForShutdown(): Promise<void> {
    if (!this.header.seat || !this.#running || this.#stoppedBy !== null || this.record.state.result) return;
    await sleep(SHUTDOWN_SPREAD_MS);
    if (this.#askedToCancel) this.#stoppedBy = "person";
  }

  async #conclude(exit: number): Promise<void> {
    const { dir, worktree } = this.header;
    const verdict = this.record.state.result?.kind ?? null;
    const ending = { exit, verdict, stoppedBy: this.#stoppedBy, turnOpen: false };
    await this.record.finishRaw(this.#running?.worker.outputCutOff ? [OUTPUT_CUT_OFF] : []);
    writeMarker(dir, "render", this.#renderer.skipped + this.#renderFaults > 0 ? EXIT_SKIPPED_LINES : 0);
    if (this.#renderer.answer !== null) this.record.saveAnswer(this.#renderer.answer);
    const remarks: Activity[] = worktree ? [factSentence("changes", truncateLine(describeChanges(worktree), 240))] : [];
    if (["failed", "error"].includes(settleOutcome(ending))) {
      const ownCause = this.#stoppedBy === "limit" ? this.#limitReached : this.startFailure?.message ?? null;
      const { stderrTail } = this.record.raw;
      remarks.push(...explainFailure({ ownCause, admitted: verdict === "error", stderrTail }, this.header));
    }
    // Whoever sees the run ended may take its name at once.
    this.#name[Symbol.dispose]();
    this.#heartbeat.stop(this.record.end(ending, remarks));
    this.#lock?.[Symbol.dispose]();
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

  /** Writes what the renderer gives, and keeps a fault in it from reaching the worker or the raw files. */
  #render(render: () => Activity[] | undefined): Activity[] {
    try {
      return this.#write(render() ?? []);
    } catch (error) {
      const text = `some output could not be shown, but is saved in the record: ${describeError(error)}`;
      return this.#write(this.#renderFaults++ > 0 ? [] : [remark("warn", text)]);
    }
  }

  #write(activities: Activity[]): Activity[] {
    if (activities.length === 0 || this.record.closed) return [];
    this.record.write(activities);
    this.#noteOutput();
    this.#noteCalls(activities);
    this.#viewer?.wake();
    return activities;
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
