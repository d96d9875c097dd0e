import { concat } from "../../base/json/lines.ts";
import { replaceFile } from "../../base/os/files.ts";
import { AppendFile } from "./append-file.ts";
import { joinLog } from "./join-log.ts";
import { recordPath } from "./layout.ts";
import { halveReserve, writeMarker } from "./ending-files.ts";
import type { Overflow } from "./tail.ts";
import type { Header } from "../../model/state/header.ts";
import { INTERACTIVE_FORMAT, TEXT_FORMAT } from "../../model/state/run-state.ts";

const STDERR_TAIL_BYTES = 8192;

/** Saves a worker's output, or an interactive agent's events, byte for byte. */
export class RawCapture {
  readonly #dir: string;
  readonly #stdout: AppendFile;
  /** Null for a text worker, whose two outputs arrive as one, and for an interactive agent. */
  readonly #stderr: AppendFile | null;
  readonly #sent: AppendFile | null;
  #stderrTail: Uint8Array = new Uint8Array();

  constructor({ dir, format, permission }: Header, reopen: boolean) {
    const hasStderr = format !== TEXT_FORMAT && format !== INTERACTIVE_FORMAT;
    this.#sent = permission === undefined ? null : new AppendFile(recordPath(dir, "sent"));
    this.#dir = dir;
    this.#stdout = new AppendFile(recordPath(dir, format === TEXT_FORMAT ? "log" : "events"), reopen);
    this.#stderr = hasStderr ? new AppendFile(recordPath(dir, "stderr")) : null;
    if (hasStderr) replaceFile(recordPath(dir, "log"), `The run is open; follow it in ${recordPath(dir, "display")}\n`);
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

  /** Closes the files, and says what each has lost. */
  close(): (string | null)[] {
    return [this.#stdout, this.#stderr, this.#sent].map((file) => file && file.close());
  }

  /** Closes the files for good, with `log.txt` and their markers. Says what, if anything, was lost. */
  async finish(): Promise<string[]> {
    const [events, stderr, sent] = this.close();
    const log = this.#stderr && await joinLog(this.#dir);
    halveReserve(this.#dir);
    if (this.#stdout.path === recordPath(this.#dir, "events")) writeMarker(this.#dir, "events", events ? 1 : 0);
    if (this.#stderr) writeMarker(this.#dir, "errtee", stderr ? 1 : 0);
    return [events, stderr, log, sent].filter((loss) => typeof loss === "string");
  }
}
