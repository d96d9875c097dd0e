import type { Activity } from "../activity/activity.ts";
import { oneLine } from "../activity/clean.ts";
import { Narrator } from "../narration/narrator.ts";
import { EXIT_NOT_FOUND, Worker } from "../processes/worker.ts";
import { createRecord } from "../record/create.ts";
import type { Journal } from "../record/journal.ts";
import { MAX_FILE_BYTES, pathOf } from "../record/layout.ts";
import { writeMarker } from "../record/markers.ts";
import type { RawCapture } from "../record/raw-capture.ts";
import { createRenderer } from "../render/formats.ts";
import { EXIT_SKIPPED_LINES, type Renderer } from "../render/renderer.ts";
import type { Header } from "../state/header.ts";
import { settleOutcome, type StopCause } from "../state/outcome.ts";
import type { RunState } from "../state/run-state.ts";
import { causeOf, UserError } from "../system/errors.ts";
import { readRegularFile, replaceFile } from "../system/files.ts";
import { Timer, within } from "../system/time.ts";
import { lastWords } from "./last-words.ts";
import type { RunPlan } from "./plan-run.ts";
import { SafeRenderer } from "./safe-renderer.ts";

const RELEASE_MS = 100;
const SAMPLE_MS = 2000;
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
  readonly journal: Journal;
  /** Why the worker could not be started, if it could not. */
  startFailure: string | null = null;
  readonly #plan: RunPlan;
  readonly #raw: RawCapture;
  readonly #renderer: Renderer;
  /** The recorder's own remarks go through a narrator too, so that they are cleaned like any others. */
  readonly #remarks = new Narrator("agent-stream");
  readonly #lingerTimer = new Timer();
  readonly #releaseTimer = new Timer();
  #worker: Worker | null = null;
  #viewer: Viewer | null = null;
  #stoppedBy: StopCause | null = null;

  /** Creates the record. Nothing is started until `run`. */
  constructor(plan: RunPlan) {
    this.#plan = plan;
    ({ header: this.header, raw: this.#raw, journal: this.journal } = createRecord(plan.header, Date.now));
    const lastMessage = (): string | null =>
      readRegularFile(pathOf(this.header.dir, "lastMessage"), MAX_FILE_BYTES).text;
    this.#renderer = new SafeRenderer(createRenderer(plan.header.format, { lastMessage }));
  }

  /** Runs the worker to its end, and completes the record. */
  async run(viewer: Viewer | null = null): Promise<RunState> {
    this.#viewer = viewer;
    const exit = await this.#supervise();
    this.#write(this.#renderer.end());
    await this.#conclude(exit);
    return this.journal.state;
  }

  /** Stops the worker for a person. Asking twice skips the grace period. */
  cancel(): void {
    if (this.#stoppedBy !== null || this.#worker?.exited) return this.#worker?.kill();
    this.#stop("person");
  }

  async #supervise(): Promise<number> {
    const { header, launch, installHint } = this.#plan;
    const defaults = Object.entries(launch.env ?? {}).filter(([name]) => !Deno.env.has(name));
    try {
      this.#worker = new Worker({
        command: launch.command,
        cwd: header.cwd,
        env: { ...Object.fromEntries(defaults), AGENT_STREAM_PARENT: header.dir, run: header.dir },
        takesInput: launch.stdin !== undefined,
        mergesOutput: header.format === "text",
        onStdout: (bytes) => this.#onStdout(bytes),
        onStderr: (bytes) => {
          this.#raw.saveStderr(bytes);
          this.#viewer?.wake();
        },
      });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.startFailure = error.exitCode === EXIT_NOT_FOUND ? `${error.message} ${installHint}` : error.message;
      return error.exitCode;
    }
    if (launch.stdin !== undefined) this.#worker.send(launch.stdin);
    this.#worker.closeInput();
    const sampling = setInterval(() => this.#worker?.tree.sample(), SAMPLE_MS);
    const exit = await this.#worker.finished;
    clearInterval(sampling);
    this.#lingerTimer.cancel();
    this.#releaseTimer.cancel();
    return exit;
  }

  #onStdout(bytes: Uint8Array): void {
    this.#raw.saveStdout(bytes);
    const activities = this.#renderer.push(bytes);
    this.#write(activities);
    if (this.#plan.header.format === "text") {
      this.#releaseTimer.start(RELEASE_MS, () => this.#write(this.#renderer.release?.() ?? []));
    }
    // Keep-alive events say nothing, so they do not put the grace period off.
    if (!this.#renderer.settled) this.#lingerTimer.cancel();
    else if (activities.length > 0 || !this.#lingerTimer.running) {
      this.#lingerTimer.start(this.#plan.lingerMs, () => this.#stop("lingering"));
    }
  }

  #stop(cause: StopCause): void {
    if (this.#stoppedBy !== null || !this.#worker || this.#worker.exited) return;
    this.#stoppedBy = cause;
    if (cause === "person") this.#remarks.note("stopping the agent and everything it started");
    if (cause === "lingering") this.#remarks.warning("the agent gave its result but did not exit; stopping it");
    this.#tell();
    this.#worker.stop();
  }

  async #conclude(exit: number): Promise<void> {
    const { dir } = this.header;
    const { result } = this.journal.state;
    const outcome = settleOutcome(exit, result?.kind ?? null, this.#stoppedBy);
    const losses = await this.#raw.close();
    for (const loss of [...losses, ...this.#saveAnswer()]) this.#remarks.warning(`the record is incomplete: ${loss}`);
    const cause = this.startFailure ?? (result === null ? lastWords(this.#raw.stderrTail) : null);
    if (outcome === "failed" && cause !== null) this.#remarks.error(cause);
    this.#tell();
    this.#write([{ kind: "end", outcome, exit, elapsedSeconds: this.journal.elapsedSeconds, record: oneLine(dir) }]);

    writeMarker(dir, "render", this.#renderer.skipped > 0 ? EXIT_SKIPPED_LINES : 0);
    writeMarker(dir, "exit", exit);
    this.journal.close(losses.length === 0);
    this.#viewer?.wake();
    const shown = (this.#viewer?.shownAll ?? Promise.resolve(true)).then((all) =>
      writeMarker(dir, "terminal", all ? 0 : 1)
    );
    // A slow pane corrects this later; the record does not wait for it.
    if (!await within(VIEWER_PATIENCE_MS, shown)) writeMarker(dir, "terminal", 1);
    writeMarker(dir, "capture", losses.length === 0 ? 0 : 1);
  }

  #saveAnswer(): string[] {
    const { answer } = this.#renderer;
    try {
      if (answer !== null) replaceFile(pathOf(this.header.dir, "answer"), answer);
      return [];
    } catch (error) {
      return [`the answer could not be saved (${causeOf(error)})`];
    }
  }

  #tell(): void {
    this.#write(this.#remarks.take());
  }

  #write(activities: Activity[]): void {
    if (activities.length === 0) return;
    this.journal.write(activities);
    this.#viewer?.wake();
  }
}
