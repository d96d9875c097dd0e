import type { Activity } from "../../model/activity/activity.ts";
import { inertJson, sanitiseLine } from "../../base/text/sanitise.ts";
import { DisplayReader } from "../../model/activity/line-reader.ts";
import { LineWriter } from "../../model/activity/line-writer.ts";
import { asObject, tryParse } from "../../base/json/narrow.ts";
import { identityFromHeader, readHeader } from "../../store/record/header-file.ts";
import { MAX_FILE_BYTES, recordPath } from "../../store/record/layout.ts";
import { placeCapture, prepareCapture, writeMarker } from "../../store/record/markers.ts";
import { rebuildState } from "../../store/record/rebuild.ts";
import type { OutcomeKind, RunState } from "../../model/state/run-state.ts";
import { Tracker } from "../../model/state/tracker.ts";
import { fileInfo, PRIVATE_FILE, readRegularFile, removeQuietly, replaceFile } from "../../base/os/files.ts";
import { waitForLock } from "./locking.ts";
import type { SavedState } from "./saved-state.ts";

/** An interactive agent's record, held by one of its many short-lived writers until disposed. */
export class InteractiveRecord implements Disposable {
  readonly dir: string;
  readonly memo: SavedState;
  state: RunState;
  readonly #lock: Disposable;

  /** Null when there is no such record, or it has been deleted. */
  static async open(dir: string): Promise<InteractiveRecord | null> {
    if (!fileInfo(recordPath(dir, "writerLock"))) return null;
    const lock = await waitForLock(recordPath(dir, "writerLock"));
    const memo = readMemo(dir);
    if (memo) return new InteractiveRecord(dir, memo, lock);
    lock[Symbol.dispose]();
    return null;
  }

  constructor(dir: string, memo: SavedState, lock: Disposable) {
    this.dir = dir;
    this.memo = memo;
    this.#lock = lock;
    const text = readRegularFile(recordPath(dir, "state"), MAX_FILE_BYTES).text ?? "";
    const isCurrent = memo.lengths[0] === this.#displayLength() && memo.lengths[1] === text.length;
    // Only a writer that died halfway makes it necessary to read the whole story again.
    this.state = (isCurrent && tryParse(text) as RunState | undefined) || rebuildState(dir);
    if (!isCurrent) this.write([]);
  }

  get ended(): boolean {
    return this.state.status === "ended";
  }

  /** Keeps one hook's payload, as one line. */
  saveEvent(payload: string): void {
    append(recordPath(this.dir, "events"), `${payload.trim().replace(/[\r\n]+/g, " ")}\n`);
  }

  /** Adds to the story, and saves the state and the memo. The first activity must be a tag line. */
  write(activities: readonly Activity[]): void {
    const { dir, memo } = this;
    const tracker = Tracker.resume(identityFromHeader(readHeader(dir)), memo.startedMs, this.state);
    if (activities.length > 0 && !this.ended) {
      memo.writtenMs = Math.max(Date.now(), memo.writtenMs);
      const lines = new LineWriter().encode(activities);
      append(recordPath(dir, "timing"), `${this.#displayLength()} ${memo.writtenMs}\n`);
      append(recordPath(dir, "display"), lines);
      tracker.push(new DisplayReader().push(new TextEncoder().encode(lines)), memo.writtenMs);
      if (activities.at(-1)!.kind === "end") tracker.setCapture("complete");
    }
    if (!this.ended) this.state = tracker.snapshot();
    const text = `${inertJson(this.state)}\n`;
    replaceFile(recordPath(dir, "state"), text);
    memo.lengths = [this.#displayLength(), text.length];
    this.saveMemo();
  }

  saveMemo(): void {
    replaceFile(recordPath(this.dir, "memo"), `${JSON.stringify(this.memo)}\n`);
  }

  end(outcome: OutcomeKind, exit: number): void {
    if (this.ended) return;
    const elapsedSeconds = Math.floor((Math.max(Date.now(), this.memo.writtenMs) - this.memo.startedMs) / 1000);
    prepareCapture(this.dir, true);
    // This throws if anything cannot be written, and the markers then stay missing, which reads as a failure.
    this.write([{ kind: "end", outcome, exit, elapsedSeconds, record: sanitiseLine(this.dir) }]);
    writeMarker(this.dir, "exit", exit);
    for (const marker of ["events", "display-write", "state"] as const) writeMarker(this.dir, marker, 0);
    placeCapture(this.dir, true);
    removeQuietly(recordPath(this.dir, "heartbeat"));
  }

  [Symbol.dispose](): void {
    this.#lock[Symbol.dispose]();
  }

  #displayLength(): number {
    return fileInfo(recordPath(this.dir, "display"))?.size ?? 0;
  }
}

/** The memo as last saved. Only the holder of the record may change it. */
export function readMemo(dir: string): SavedState | null {
  const memo = asObject(tryParse(readRegularFile(recordPath(dir, "memo"), MAX_FILE_BYTES).text ?? ""));
  return memo.agent && memo.conversation ? memo as unknown as SavedState : null;
}

function append(path: string, text: string): void {
  Deno.writeTextFileSync(path, text, { append: true, mode: PRIVATE_FILE });
}
