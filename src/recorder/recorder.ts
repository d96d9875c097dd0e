import type { Activity } from "../activity/activity.ts";
import { oneLine } from "../activity/clean.ts";
import { agentOfFormat } from "../agents/table.ts";
import { Narrator } from "../narration/narrator.ts";
import { EXIT_NOT_FOUND } from "../processes/worker.ts";
import { createRecord } from "../record/create.ts";
import type { Journal } from "../record/journal.ts";
import { MAX_FILE_BYTES, pathOf } from "../record/layout.ts";
import { writeMarker } from "../record/markers.ts";
import type { RawCapture } from "../record/raw-capture.ts";
import { createRenderer } from "../render/formats.ts";
import { JsonRenderer } from "../render/json-renderer.ts";
import { EXIT_SKIPPED_LINES } from "../render/renderer.ts";
import type { Header } from "../state/header.ts";
import { settleOutcome, type StopCause } from "../state/outcome.ts";
import type { RunState } from "../state/run-state.ts";
import { causeOf, UserError } from "../system/errors.ts";
import { readRegularFile, replaceFile } from "../system/files.ts";
import { Timer, within } from "../system/time.ts";
import { Conversation } from "./conversation.ts";
import { Heart } from "./heart.ts";
import { lastWords } from "./last-words.ts";
import type { RunPlan } from "./plan-run.ts";
import { SafeRenderer } from "./safe-renderer.ts";
import { startOneWay, type Supervised } from "./supervised.ts";

const RELEASE_MS = 100;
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
  readonly #heart: Heart;
  readonly #renderer: SafeRenderer;
  /** The recorder's own remarks go through a narrator too, so that they are cleaned like any others. */
  readonly #remarks = new Narrator("agent-stream");
  readonly #lingerTimer = new Timer();
  readonly #releaseTimer = new Timer();
  #running: Supervised | null = null;
  #viewer: Viewer | null = null;
  #stoppedBy: StopCause | null = null;

  /** Creates the record. Nothing is started until `run`. */
  constructor(plan: RunPlan) {
    this.#plan = plan;
    this.#heart = new Heart(plan.header.dir, plan.stallAfterMs);
    // The heartbeat comes first: an open state without one could never be known to have crashed.
    const record = createRecord(plan.header, Date.now, () => this.#heart.beat(null));
    ({ header: this.header, raw: this.#raw, journal: this.journal } = record);
    const lastMessage = (): string | null =>
      readRegularFile(pathOf(this.header.dir, "lastMessage"), MAX_FILE_BYTES).text;
    this.#renderer = new SafeRenderer(
      createRenderer(plan.header.format, { lastMessage, session: plan.launch.session }),
    );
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
    if (this.#stoppedBy !== null || this.#running?.worker.exited) return this.#running?.worker.kill();
    this.#stop("person");
  }

  async #supervise(): Promise<number> {
    try {
      this.#running = this.#start();
      this.#heart.start(() => this.#running?.worker ?? null, () => {});
      return await this.#running.finished;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.startFailure = error.exitCode === EXIT_NOT_FOUND
        ? `${error.message} ${this.#plan.installHint}`
        : error.message;
      return error.exitCode;
    } finally {
      this.#lingerTimer.cancel();
      this.#releaseTimer.cancel();
    }
  }

  #start(): Supervised {
    const { header, launch, lingerMs } = this.#plan;
    const defaults = Object.entries(launch.env ?? {}).filter(([name]) => !Deno.env.has(name));
    const worker = {
      command: launch.command,
      cwd: header.cwd,
      env: { ...Object.fromEntries(defaults), AGENT_STREAM_PARENT: header.dir, run: header.dir },
      mergesOutput: header.format === "text",
      onStdout: (bytes: Uint8Array): void => this.#onStdout(bytes),
      onStderr: (bytes: Uint8Array): void => {
        this.#raw.saveStderr(bytes);
        this.#heart.noteOutput();
        this.#viewer?.wake();
      },
    };
    const renderer = this.#renderer.inner;
    if (!launch.dialogue || !header.permission || !(renderer instanceof JsonRenderer)) {
      return startOneWay(worker, launch.stdin);
    }
    return new Conversation({
      worker,
      renderer,
      dialogue: launch.dialogue,
      permission: header.permission,
      graceMs: lingerMs,
      onSent: (line) => this.#raw.saveSent(line),
      onTold: () => this.#write(this.#renderer.release()),
      onLinger: () => this.#noteStop("lingering"),
    });
  }

  #onStdout(bytes: Uint8Array): void {
    this.#raw.saveStdout(bytes);
    this.#heart.noteOutput();
    const activities = this.#renderer.push(bytes);
    this.#write(activities);
    if (this.#plan.header.format === "text") {
      this.#releaseTimer.start(RELEASE_MS, () => this.#write(this.#renderer.release()));
    }
    // A dialogue knows better when its conversation is over.
    if (this.#plan.launch.dialogue) return;
    // Keep-alive events say nothing, so they do not put the grace period off.
    if (!this.#renderer.settled) this.#lingerTimer.cancel();
    else if (activities.length > 0 || !this.#lingerTimer.running) {
      this.#lingerTimer.start(this.#plan.lingerMs, () => this.#stop("lingering"));
    }
  }

  #stop(cause: StopCause): void {
    if (this.#noteStop(cause)) this.#running?.stop();
  }

  /** Returns false when it is too late: the first cause is the one that counts. */
  #noteStop(cause: StopCause): boolean {
    if (this.#stoppedBy !== null || !this.#running || this.#running.worker.exited) return false;
    this.#stoppedBy = cause;
    if (cause === "person") this.#remarks.note("stopping the agent and everything it started");
    if (cause === "lingering") this.#remarks.warning("the agent did not exit when its turn was over; stopping it");
    this.#tell();
    return true;
  }

  async #conclude(exit: number): Promise<void> {
    const { dir } = this.header;
    const { result } = this.journal.state;
    const outcome = settleOutcome(exit, result?.kind ?? null, this.#stoppedBy);
    const losses = await this.#raw.close();
    for (const loss of [...losses, ...this.#saveAnswer()]) this.#remarks.warning(`the record is incomplete: ${loss}`);
    if (outcome === "failed" || outcome === "error") this.#explainFailure(result !== null);
    this.#tell();
    this.#write([{ kind: "end", outcome, exit, elapsedSeconds: this.journal.elapsedSeconds, record: oneLine(dir) }]);

    writeMarker(dir, "render", this.#renderer.skipped > 0 ? EXIT_SKIPPED_LINES : 0);
    writeMarker(dir, "exit", exit);
    this.#heart.stop(this.journal.close(losses.length === 0));
    this.#viewer?.wake();
    const shown = (this.#viewer?.shownAll ?? Promise.resolve(true)).then((all) =>
      writeMarker(dir, "terminal", all ? 0 : 1)
    );
    // A slow pane corrects this later; the record does not wait for it.
    if (!await within(VIEWER_PATIENCE_MS, shown)) writeMarker(dir, "terminal", 1);
    writeMarker(dir, "capture", losses.length === 0 ? 0 : 1);
  }

  /** An agent that fails before it has anything to say leaves its reason on stderr. */
  #explainFailure(gaveVerdict: boolean): void {
    const { stderrTail } = this.#raw;
    const cause = this.startFailure ?? (gaveVerdict ? null : lastWords(stderrTail));
    const advice = agentOfFormat(this.header.format)?.advise?.(stderrTail) ?? null;
    if (cause !== null) this.#remarks.error(cause);
    // The last error is what the ending card and the board show, so the way out goes there.
    if (advice !== null) this.#remarks[gaveVerdict ? "warning" : "error"](advice);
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
    this.#heart.noteOutput();
    this.#viewer?.wake();
  }
}
