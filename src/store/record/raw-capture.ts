import { concat } from "../../base/json/lines.ts";
import { replaceFile } from "../../base/os/files.ts";
import { AppendFile } from "./append-file.ts";
import { joinLog } from "./join-log.ts";
import { recordPath } from "./layout.ts";
import { writeMarker } from "./markers.ts";
import type { Overflow } from "./tail.ts";

const STDERR_TAIL_BYTES = 8192;

/** The worker's output, byte for byte. */
export class RawCapture {
  readonly #dir: string;
  readonly #stdout: AppendFile;
  /** Null for a text worker, whose two outputs arrive as one. */
  readonly #stderr: AppendFile | null;
  readonly #sent: AppendFile | null;
  #stderrTail: Uint8Array = new Uint8Array();
  #whole = { events: false, errtee: false };

  constructor(dir: string, { merged, twoWay }: { merged: boolean; twoWay: boolean }) {
    this.#sent = twoWay ? new AppendFile(recordPath(dir, "sent")) : null;
    this.#dir = dir;
    this.#stdout = new AppendFile(recordPath(dir, merged ? "log" : "events"));
    this.#stderr = merged ? null : new AppendFile(recordPath(dir, "stderr"));
    if (!merged) replaceFile(recordPath(dir, "log"), `The run is open; follow it in ${recordPath(dir, "display")}\n`);
  }

  get stderrTail(): string {
    return new TextDecoder().decode(this.#stderrTail);
  }

  get stderrOverflow(): Overflow | null {
    return this.#stderr;
  }

  /** Tries again to save what the disk has refused. Says why it still does, if so. */
  catchUp(): string | null {
    const files = [this.#stdout, this.#stderr, this.#sent];
    for (const file of files) file?.catchUp();
    return files.find((file) => file?.obstacle)?.obstacle ?? null;
  }

  saveStdout(bytes: Uint8Array): void {
    this.#stdout.append(bytes);
  }

  saveStderr(bytes: Uint8Array): void {
    (this.#stderr ?? this.#stdout).append(bytes);
    this.#stderrTail = concat([this.#stderrTail, bytes.subarray(-STDERR_TAIL_BYTES)]).subarray(-STDERR_TAIL_BYTES);
  }

  saveSent(line: string): void {
    this.#sent?.append(new TextEncoder().encode(line));
  }

  /** Closes the files and says what, if anything, was lost. */
  async close(): Promise<string[]> {
    const losses = [this.#stdout.loss()];
    this.#stdout.close();
    if (this.#stderr) {
      losses.push(this.#stderr.loss());
      this.#stderr.close();
      this.#whole = { events: losses[0] === null, errtee: losses[1] === null };
      losses.push(await joinLog(this.#dir));
    }
    losses.push(this.#sent?.loss() ?? null);
    this.#sent?.close();
    return losses.filter((loss) => loss !== null);
  }

  writeMarkers(): void {
    if (!this.#stderr) return;
    for (const marker of ["events", "errtee"] as const) writeMarker(this.#dir, marker, this.#whole[marker] ? 0 : 1);
  }
}
