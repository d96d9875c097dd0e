import type { Activity } from "../../model/activity/activity.ts";
import { inertJson } from "../../base/text/sanitise.ts";
import { LineWriter } from "../../model/activity/line-writer.ts";
import { DisplayReader } from "../../model/activity/line-reader.ts";
import type { RunIdentity, RunState } from "../../model/state/run-state.ts";
import { Tracker } from "../../model/state/tracker.ts";
import { Timer } from "../../base/os/time.ts";
import { AppendFile } from "./append-file.ts";
import { recordPath } from "./layout.ts";
import { writeMarker } from "./markers.ts";
import { releaseReserve } from "./disk-reserve.ts";
import { ReplacedFile } from "./replaced-file.ts";
import type { Overflow } from "./tail.ts";

const STATE_DELAY_MS = 40;
const PROSE_STATE_DELAY_MS = 500;
const STATE_RETRY_MS = 2000;

/** Writes the story of a run: `display.txt`, `timing.txt` and the `state.json` that follows from the two. */
export class DisplayWriter {
  /** The state as last written, or as it would have been. */
  saved: RunState;
  /** Called with each state while the run is open, just after it is written. */
  onSaved: (state: RunState) => void = () => {};
  readonly #dir: string;
  readonly #display: AppendFile;
  readonly #timing: AppendFile;
  readonly #stateFile: ReplacedFile;
  readonly #now: () => number;
  readonly #startedMs: number;
  readonly #tracker: Tracker;
  // The tracker reads the lines back instead of trusting the values, so it sees just what a rebuild will.
  readonly #readBack = new DisplayReader();
  readonly #lines = new LineWriter();
  readonly #encoder = new TextEncoder();
  readonly #stateTimer = new Timer();
  #stateDelay = 0;
  #stretchMs: number;
  #closed = false;

  constructor(dir: string, display: AppendFile, identity: RunIdentity, now: () => number) {
    this.#dir = dir;
    this.#display = display;
    this.#now = now;
    this.#startedMs = this.#stretchMs = now();
    this.#tracker = new Tracker(identity, this.#startedMs);
    this.#timing = new AppendFile(recordPath(dir, "timing"));
    this.#noteTime();
    this.#stateFile = new ReplacedFile(recordPath(dir, "state"));
    this.saved = this.state;
    if (!this.#tryWriteState()) throw new Error(this.#stateFile.obstacle!);
  }

  get state(): RunState {
    return this.#tracker.snapshot();
  }

  get closed(): boolean {
    return this.#closed;
  }

  get elapsedSeconds(): number {
    return this.#elapsedAt(Math.max(this.#now(), this.#stretchMs));
  }

  write(activities: readonly Activity[]): void {
    if (activities.length === 0) return;
    const now = this.#now();
    const sameSecond = Math.floor(now / 1000) === Math.floor(this.#stretchMs / 1000) &&
      this.#elapsedAt(now) === this.#elapsedAt(this.#stretchMs);
    if (now > this.#stretchMs && !sameSecond) {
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
    this.#timing.catchUp();
    this.#display.catchUp();
    return this.#display.obstacle ?? this.#timing.obstacle ?? this.#stateFile.obstacle;
  }

  /** What the display and its timing are missing. */
  losses(): string[] {
    return [this.#timing.loss(), this.#display.loss()].filter((loss) => loss !== null);
  }

  /** Returns whether the final state reached the disk. */
  close(captured: boolean, exit: number): boolean {
    this.#closed = true;
    this.#stateTimer.cancel();
    this.#tracker.setCapture(captured ? "complete" : "failed");
    const whole = this.losses().length === 0;
    this.#display.close();
    this.#timing.close();
    releaseReserve(this.#dir);
    writeMarker(this.#dir, "exit", exit);
    writeMarker(this.#dir, "display-write", whole ? 0 : 1);
    const saved = this.#tryWriteState() || this.#stateFile.overwrite(`${inertJson(this.saved)}\n`);
    this.#stateFile.close();
    writeMarker(this.#dir, "state", saved ? 0 : 1);
    return saved;
  }

  #elapsedAt(ms: number): number {
    return Math.floor((ms - this.#startedMs) / 1000);
  }

  #noteTime(): void {
    this.#timing.append(this.#encoder.encode(`${this.#display.size} ${this.#stretchMs}\n`));
  }

  #saveStateWithin(ms: number): void {
    if (this.#stateTimer.running && this.#stateDelay <= ms) return;
    this.#stateDelay = ms;
    this.#stateTimer.start(ms, () => {
      if (!this.#tryWriteState()) this.#saveStateWithin(STATE_RETRY_MS);
      this.onSaved(this.saved);
    });
  }

  #tryWriteState(): boolean {
    this.saved = this.state;
    return this.#stateFile.replace(`${inertJson(this.saved)}\n`);
  }
}
