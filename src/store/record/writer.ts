import { rejectForDoubts } from "../../model/state/assurance.ts";
import { saveSeatEnding } from "../seat-endings.ts";
import { forgetSeatWorker } from "../seat-workers.ts";
import type { Activity } from "../../model/activity/activity.ts";
import { inertJson, sanitiseLine, truncate, truncateLine } from "../../base/text/sanitise.ts";
import { LineWriter } from "../../model/activity/encode.ts";
import { DisplayReader } from "../../model/activity/line-reader.ts";
import { NO_OUTCOME, type RunState } from "../../model/state/run-state.ts";
import { Tracker } from "../../model/state/tracker.ts";
import { Timer } from "../../base/os/time.ts";
import { AppendFile } from "./append-file.ts";
import { FILES, MAX_FILE_BYTES, recordPath } from "./layout.ts";
import { placeCapture, prepareCapture, releaseReserve, writeMarker } from "./ending-files.ts";
import { ReplacedFile } from "./replaced-file.ts";
import type { Overflow } from "./tail.ts";
import { type Header, labelForTask } from "../../model/state/header.ts";
import { RawCapture } from "./raw-capture.ts";
import { type LoggedRequest, RequestLog } from "../../model/state/requests.ts";
import { readRequestLog } from "./status-files.ts";
import { readRegularFile, removeQuietly, replaceFile } from "../../base/os/files.ts";
import { parseState } from "../../model/state/parse-state.ts";
import { rebuildState } from "./rebuild.ts";
import { identityFromHeader, readHeader } from "./header-file.ts";
import { describeError } from "../../base/os/errors.ts";
import { type Ending, settleOutcome } from "../../model/state/outcome.ts";
import { factSentence } from "../../model/activity/facts.ts";

const STATE_DELAY_MS = 40;
const PROSE_STATE_DELAY_MS = 500;
const STATE_RETRY_MS = 2000;

/** Where one writer left a record, so that the next can carry on without reading it all. */
export interface WriterPosition {
  startedMs: number;
  writtenMs: number;
  /** The lengths of `display.txt` and `state.json` when the two last agreed. */
  lengths: [display: number, state: number];
}

/**
 * The one writer of records. A recorder keeps it for a whole run; each hook of an interactive agent reopens it. From
 * the lines in `display.txt` and their times in `timing.txt` it derives `state.json`.
 */
export class RecordWriter {
  header: Header;
  readonly raw: RawCapture;
  readonly requests: RequestLog;
  /** The state as last written, or as it would have been. */
  saved: RunState;
  /** Called with each state while the run is open, just after it is written. */
  onSaved: (state: RunState) => void = () => {};
  readonly #dir: string;
  readonly #display: AppendFile;
  readonly #timing: AppendFile;
  readonly #stateFile: ReplacedFile;
  readonly #startedMs: number;
  #tracker: Tracker;
  // The tracker reads the lines back instead of trusting the values, so it sees just what a rebuild will.
  readonly #readBack = new DisplayReader();
  readonly #lines = new LineWriter();
  readonly #encoder = new TextEncoder();
  readonly #stateTimer = new Timer();
  #isReopened = false;
  #awaitsPause = false;
  #stateDelay = 0;
  #stateLength = 0;
  #stretchMs: number;
  #writtenMs: number;
  #losses: string[] = [];
  #answer: string | null = null;
  #captured = false;
  #closed = false;

  /** Use `createRecord`, or `reopen`. */
  constructor(header: Header, display: AppendFile, from?: WriterPosition) {
    const dir = this.#dir = header.dir;
    this.header = header;
    this.raw = new RawCapture(header, from !== undefined);
    this.#display = display;
    this.#startedMs = from?.startedMs ?? Date.now();
    this.#writtenMs = from?.writtenMs ?? this.#startedMs;
    this.#stretchMs = from ? 0 : this.#startedMs;
    this.#timing = new AppendFile(recordPath(dir, "timing"), from !== undefined);
    this.#stateFile = new ReplacedFile(recordPath(dir, "state"));
    this.requests = new RequestLog((entries) => this.#saveRequests(entries), from && readRequestLog(dir));
    const text = from && readRegularFile(recordPath(dir, "state"), MAX_FILE_BYTES).text;
    const agreed = text && from.lengths.join() === `${display.size},${text.length}` ? parseState(text).state : null;
    // Only a writer that died halfway makes it necessary to read the whole story again.
    const earlier = from && (agreed ?? rebuildState(dir));
    this.#tracker = new Tracker(identityFromHeader(header), this.#startedMs, earlier);
    this.saved = this.state;
    if (!from) this.#noteTime();
    if (agreed) this.#stateLength = text!.length;
    else if (!this.#tryWriteState()) throw new Error(this.#stateFile.obstacle!);
  }

  /** Takes a record up where `pause` left it. The caller must be its only writer, and must begin with a tag line. */
  static reopen(dir: string, from: WriterPosition): RecordWriter {
    const writer = new RecordWriter(readHeader(dir), new AppendFile(recordPath(dir, "display"), true), from);
    writer.#isReopened = true;
    return writer;
  }

  get state(): RunState {
    return this.#tracker.snapshot();
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** Adds lines to the display. The state follows within a moment. */
  write(activities: readonly Activity[]): void {
    if (activities.length === 0 || this.#closed) return;
    const now = this.#writtenMs = Math.max(Date.now(), this.#writtenMs);
    const sameSecond = Math.floor(now / 1000) === Math.floor(this.#stretchMs / 1000) &&
      this.#elapsedAt(now) === this.#elapsedAt(this.#stretchMs);
    if (!sameSecond) {
      this.#stretchMs = now;
      this.#noteTime();
    }
    const bytes = this.#encoder.encode(this.#lines.encode(activities));
    this.#display.append(bytes);
    this.#tracker.push(this.#readBack.push(bytes), this.#stretchMs);
    this.#saveStateWithin(activities.every(({ kind }) => kind === "text") ? PROSE_STATE_DELAY_MS : STATE_DELAY_MS);
  }

  /** Lines that a full disk kept out of `display.txt`, so that the pane can still show them. */
  get displayOverflow(): Overflow {
    return this.#display;
  }

  /** Tries again to save what the disk has refused. Says why it still does, if so. */
  catchUp(): string | null {
    const raw = this.raw.catchUp();
    this.#timing.catchUp();
    this.#display.catchUp();
    return raw ?? this.#display.obstacle ?? this.#timing.obstacle ?? this.#stateFile.obstacle;
  }

  /** Gives a run that began with no task the one that it turned out to have. */
  adoptTask(task: string): void {
    this.header = { ...this.header, task: truncate(task, 10_000), label: labelForTask(task) };
    replaceFile(recordPath(this.#dir, "header"), `${JSON.stringify(this.header)}\n`);
    replaceFile(recordPath(this.#dir, "task"), `${task}\n`);
    this.#tracker = new Tracker(identityFromHeader(this.header), this.#startedMs, this.state);
  }

  /** Saves the answer of the latest turn, or with null removes an earlier turn's. */
  saveAnswer(answer: string | null): void {
    try {
      if (answer === null) removeQuietly(recordPath(this.#dir, "answer"));
      else replaceFile(recordPath(this.#dir, "answer"), answer);
    } catch (error) {
      this.#losses.push(`the answer could not be saved (${describeError(error)})`);
    }
  }

  /** Keeps the answer to be saved with the ending, when the space that was set aside is free. */
  holdAnswer(answer: string | null): void {
    this.#answer = answer;
  }

  /** Opens the file for the output of the run's set-up or check. A later try adds to it. */
  openOutput(role: "setup" | "verify"): { append(bytes: Uint8Array): void } & Disposable {
    let file: AppendFile | undefined;
    try {
      file = new AppendFile(recordPath(this.#dir, role), true);
    } catch (error) {
      this.#losses.push(`${FILES[role]} could not be made (${describeError(error)})`);
    }
    const close = (): void => {
      const loss = file?.close();
      if (loss) this.#losses.push(loss);
    };
    return { append: (bytes) => file?.append(bytes), [Symbol.dispose]: close };
  }

  /** Saves the state and lets go of the files, for a later `reopen`. Throws if anything could not be written. */
  pause(): WriterPosition {
    const isBehind = this.#stateTimer.running || this.#awaitsPause;
    const losses = this.#closed ? [] : [...this.raw.close(), ...this.#closeDisplay(), ...this.#losses];
    const problem = losses.find(Boolean) ?? (isBehind && !this.#tryWriteState() && this.#stateFile.obstacle);
    this.#stateFile.close();
    if (problem) throw new Error(problem);
    return { startedMs: this.#startedMs, writtenMs: this.#writtenMs, lengths: [this.#display.size, this.#stateLength] };
  }

  /** The first step of an ending: completes the raw files, and frees the space that was kept for the rest. */
  async finishRaw(neverRead: readonly string[] = []): Promise<void> {
    const losses = [...await this.raw.finish(), ...neverRead];
    // An interactive agent's events may have been lost by an earlier writer.
    this.#captured = losses.length === 0 && !this.state.outcome?.lost;
    this.#losses.unshift(...losses);
    prepareCapture(this.#dir, this.#captured);
  }

  /** The second: writes what was lost, the last remarks, the closing line and the state. Says if that was saved. */
  end(ending: Ending, remarks: readonly Activity[] = []): boolean {
    const { exit, stoppedBy, rejected } = ending;
    if (this.#answer !== null) this.saveAnswer(this.#answer);
    // The worst comes last, since the state keeps only the last.
    const losses = [...this.#losses, this.#timing.loss(), this.#display.loss()].filter((loss) => loss !== null)
      .reverse();
    const elapsedSeconds = this.#elapsedAt(Math.max(Date.now(), this.#writtenMs));
    this.write([
      ...stoppedBy ? [{ kind: "fact", facts: { stopped_by: stoppedBy } } as const] : [],
      ...rejected ? [{ kind: "fact", facts: { rejected: truncateLine(rejected, 400) } } as const] : [],
      ...losses.map((loss) => factSentence("lost", truncateLine(loss, 214))),
      ...remarks,
    ]);
    // Only now are the changes and the losses known.
    const doubted = this.#rejectForDoubts(ending);
    this.write([
      ...doubted ? [{ kind: "fact", facts: { rejected: doubted } } as const] : [],
      {
        kind: "end",
        outcome: settleOutcome({ ...ending, rejected: rejected ?? doubted }),
        exit,
        elapsedSeconds,
        record: sanitiseLine(this.#dir),
      },
    ]);
    this.#tracker.setCapture(this.#captured ? "complete" : "failed");
    const whole = !this.#closeDisplay().some(Boolean);
    releaseReserve(this.#dir);
    writeMarker(this.#dir, "exit", exit);
    writeMarker(this.#dir, "display-write", whole ? 0 : 1);
    const saved = this.#tryWriteState() || this.#stateFile.overwrite(`${inertJson(this.saved)}\n`);
    this.#stateFile.close();
    writeMarker(this.#dir, "state", saved ? 0 : 1);
    const { seat, name } = this.header;
    if (seat && name) saveSeatEnding(name, this.#dir, saved ? null : `${inertJson(this.saved)}\n`);
    if (seat && name) forgetSeatWorker(name);
    return saved;
  }

  /** The last: places the marker that says that nothing more will be written. */
  seal(): void {
    placeCapture(this.#dir, this.#captured);
  }

  #rejectForDoubts(ending: Ending): string | null {
    const outcome = { ...NO_OUTCOME, ...this.state.outcome, kind: settleOutcome(ending) };
    const why = rejectForDoubts({ ...this.state, status: "ended", outcome }, this.header.spec?.failOn ?? []);
    return why && truncateLine(why, 400);
  }

  #closeDisplay(): (string | null)[] {
    this.#closed = true;
    this.#stateTimer.cancel();
    return [this.#timing.close(), this.#display.close()];
  }

  #saveRequests(entries: LoggedRequest[]): void {
    try {
      replaceFile(recordPath(this.#dir, "requests"), `${JSON.stringify(entries)}\n`);
    } catch {
      // The request still shows in the display and the state, in short.
    }
  }

  #elapsedAt(ms: number): number {
    return Math.floor((ms - this.#startedMs) / 1000);
  }

  #noteTime(): void {
    this.#timing.append(this.#encoder.encode(`${this.#display.size} ${this.#stretchMs}\n`));
  }

  #saveStateWithin(ms: number): void {
    // A reopened record is paused again at once, which saves it. That spares a hook the cost of loading timers.
    if (this.#isReopened) return void (this.#awaitsPause = true);
    if (this.#stateTimer.running && this.#stateDelay <= ms) return;
    this.#stateDelay = ms;
    this.#stateTimer.start(ms, () => {
      if (!this.#tryWriteState()) this.#saveStateWithin(STATE_RETRY_MS);
      this.onSaved(this.saved);
    });
  }

  #tryWriteState(): boolean {
    this.saved = this.state;
    const text = `${inertJson(this.saved)}\n`;
    this.#stateLength = text.length;
    return this.#stateFile.replace(text);
  }
}
