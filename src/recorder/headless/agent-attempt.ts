import type { RunPlan } from "./plan-run.ts";
import type { Launch } from "../../agents/agent.ts";
import type { Supervisor } from "./supervisor.ts";
import type { Renderer } from "../../agents/decode/renderer.ts";
import { LingerTimer } from "./linger-timer.ts";
import { Timer } from "../../base/os/time.ts";
import { StderrProgress } from "./stderr-progress.ts";
import { type Activity, totalUsage, type Usage } from "../../model/activity/activity.ts";
import { isOver, type RunningWorker } from "./two-way-worker.ts";
import { createRenderer } from "../../agents/decode/create-renderer.ts";
import { readRegularFile } from "../../base/os/files.ts";
import { MAX_FILE_BYTES, recordPath } from "../../store/record/layout.ts";
import { startWorker } from "./start-worker.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { remark } from "../../model/activity/facts.ts";
import { describeError } from "../../base/os/errors.ts";
import { concat } from "../../base/json/lines.ts";
import { findAgentByFormat } from "../../agents/registry.ts";
import { limitFact } from "../../model/state/usage-limit.ts";

const RELEASE_MS = 100;
/** Every line of text becomes an activity, and a whole read's worth would outlive V8's young generation. */
const TEXT_BATCH_BYTES = 8 * 1024;
const STDERR_TAIL_BYTES = 16 * 1024;

/** How one launch of the agent ended. */
export interface AttemptResult {
  exit: number;
  /** It stayed after its verdict, and was stopped. */
  lingered: boolean;
  /** Some of its output could not be understood. */
  skippedLines: boolean;
  outputCutOff: boolean;
}

/** One launch of a run's agent: saves its output, renders it, and stops a worker that stays after its verdict. */
export class AgentAttempt {
  readonly #plan: RunPlan;
  readonly #launch: Launch;
  readonly #supervisor: Supervisor;
  readonly #renderer: Renderer;
  readonly #linger: LingerTimer;
  readonly #release = new Timer();
  readonly #stderrProgress = new StderrProgress();
  /** What the run's earlier attempts used. */
  readonly #usedBefore: Usage | null;
  #running: RunningWorker | null = null;
  #lingered = false;
  #renderFaults = 0;
  /** Of this launch alone, so that an earlier one's limit is not read again. */
  #stderrTail: Uint8Array = new Uint8Array();

  constructor(plan: RunPlan, launch: Launch, supervisor: Supervisor) {
    const { dir, format, spec } = plan.header;
    this.#plan = plan;
    this.#launch = launch;
    this.#supervisor = supervisor;
    this.#usedBefore = supervisor.record.state.usage;
    this.#linger = new LingerTimer(plan.lingerMs, () => this.#running?.worker.tree, () => {
      if (this.#running?.linger) this.#running.linger();
      else if (this.#noteLingering()) this.#running?.stop();
    });
    this.#renderer = createRenderer(format, {
      lastMessage: () => readRegularFile(recordPath(dir, "lastMessage"), MAX_FILE_BYTES).text,
      usageReport: () => readRegularFile(recordPath(dir, "usage"), MAX_FILE_BYTES).text,
      session: launch.session,
      usageAtOnce: plan.caps.length > 0,
      earlierUsage: totalUsage([spec.continues?.usage ?? null, this.#usedBefore]),
    });
  }

  /** Starts the worker before it returns. Throws a `UserError` with a shell's exit status if it cannot be started. */
  start(): Promise<AttemptResult> {
    const { record } = this.#supervisor;
    const running = this.#running = startWorker({ ...this.#plan, launch: this.#launch }, this.#renderer, {
      onStdout: (bytes) => this.#onStdout(bytes),
      onStderr: (bytes) => this.#onStderr(bytes),
      log: record.requests,
      onSent: (line) => record.raw.saveSent(line),
      onTold: () => this.#render(() => this.#renderer.release?.()),
      grace: this.#linger,
      onLinger: () => this.#noteLingering(),
    });
    return this.#finish(running);
  }

  async #finish(running: RunningWorker): Promise<AttemptResult> {
    const exit = await this.#supervisor.supervise(running, () => this.#renderer.settled).finally(() => {
      this.#linger.cancel();
      this.#release.cancel();
    });
    this.#render(() => this.#renderer.end());
    if (exit !== 0) this.#render(() => this.#findLimitOnStderr());
    this.#supervisor.record.holdAnswer(this.#renderer.answer);
    const skippedLines = this.#renderer.skipped + this.#renderFaults > 0;
    return { exit, lingered: this.#lingered, skippedLines, outputCutOff: running.worker.outputCutOff };
  }

  #onStdout(bytes: Uint8Array): void {
    this.#supervisor.record.raw.saveStdout(bytes);
    const batchBytes = this.#plan.header.format === TEXT_FORMAT ? TEXT_BATCH_BYTES : bytes.length;
    for (let at = 0; at < bytes.length; at += batchBytes) {
      this.#render(() => this.#renderer.push(bytes.subarray(at, at + batchBytes)));
    }
    // Activities count as output when they are written. A timer's keep-alive gives none, and no progress either.
    if (this.#renderer.takeProgress?.() ?? true) {
      this.#supervisor.noteOutput();
      this.#linger.noteOutput();
    }
    if (this.#plan.header.format === TEXT_FORMAT) {
      this.#release.start(RELEASE_MS, () => this.#render(() => this.#renderer.release?.()));
    }
    // A dialogue knows better when its conversation is over.
    if (this.#launch.dialogue) return;
    if (this.#renderer.settled) this.#linger.start();
    else this.#linger.cancel();
  }

  #onStderr(bytes: Uint8Array): void {
    this.#supervisor.record.raw.saveStderr(bytes);
    this.#stderrTail = concat([this.#stderrTail, bytes.subarray(-STDERR_TAIL_BYTES)]).subarray(-STDERR_TAIL_BYTES);
    if (this.#plan.header.format === TEXT_FORMAT || this.#stderrProgress.isNews(bytes)) this.#supervisor.noteOutput();
    // Even a repeated line may be a test's, and stopping that would turn its failure into a success.
    this.#linger.noteOutput();
    this.#supervisor.wakeViewer();
  }

  #findLimitOnStderr(): Activity[] {
    if (this.#supervisor.record.state.result?.kind !== "error") return [];
    const agent = findAgentByFormat(this.#plan.header.format);
    const limit = agent?.limitOnStderr?.(new TextDecoder().decode(this.#stderrTail));
    return limit ? [limitFact(limit)] : [];
  }

  /** Returns false when it is too late: the worker has gone, or is being stopped already. */
  #noteLingering(): boolean {
    if (this.#lingered || !this.#running || isOver(this.#running) || this.#supervisor.checkStop() !== null) {
      return false;
    }
    this.#supervisor.write([remark("warn", "the agent did not exit when its turn was over; stopping it")]);
    return this.#lingered = true;
  }

  /** Writes what the renderer gives, and keeps a fault in it from reaching the worker or the raw files. */
  #render(render: () => Activity[] | undefined): void {
    try {
      const activities = render() ?? [];
      if (activities.length === 0) return;
      this.#supervisor.write(this.#usedBefore ? activities.map((each) => this.#forWholeRun(each)) : activities);
      this.#linger.noteOutput();
    } catch (error) {
      const text = `some output could not be shown, but is saved in the record: ${describeError(error)}`;
      if (this.#renderFaults++ === 0) this.#supervisor.write([remark("warn", text)]);
    }
  }

  #forWholeRun(activity: Activity): Activity {
    if (activity.kind !== "usage") return activity;
    return { kind: "usage", usage: { ...activity.usage, ...totalUsage([this.#usedBefore, activity.usage]) } };
  }
}
