import { concat } from "../json/lines.ts";
import { causeOf } from "../system/errors.ts";
import { PRIVATE_FILE, removeQuietly, replaceFile } from "../system/files.ts";
import { AppendFile } from "./append-file.ts";
import { FILES, pathOf } from "./layout.ts";
import { writeMarker } from "./markers.ts";

const STDERR_TAIL_BYTES = 8192;

/** The worker's output, byte for byte. */
export class RawCapture {
  readonly #dir: string;
  readonly #stdout: AppendFile;
  /** Null for a text worker, whose two outputs arrive as one. */
  readonly #stderr: AppendFile | null;
  readonly #sent: AppendFile | null;
  #stderrTail: Uint8Array = new Uint8Array();

  constructor(dir: string, { merged, twoWay }: { merged: boolean; twoWay: boolean }) {
    this.#sent = twoWay ? new AppendFile(pathOf(dir, "sent")) : null;
    this.#dir = dir;
    this.#stdout = new AppendFile(pathOf(dir, merged ? "log" : "events"));
    this.#stderr = merged ? null : new AppendFile(pathOf(dir, "stderr"));
    if (!merged) replaceFile(pathOf(dir, "log"), `The run is open; follow it in ${pathOf(dir, "display")}\n`);
  }

  get stderrTail(): string {
    return new TextDecoder().decode(this.#stderrTail);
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
      writeMarker(this.#dir, "events", losses[0] ? 1 : 0);
      writeMarker(this.#dir, "errtee", losses[1] ? 1 : 0);
      losses.push(await this.#joinLog(this.#stderr.path));
    }
    losses.push(this.#sent?.loss() ?? null);
    this.#sent?.close();
    return losses.filter((loss) => loss !== null);
  }

  async #joinLog(stderrPath: string): Promise<string | null> {
    const log = pathOf(this.#dir, "log");
    const temporary = `${log}.tmp`;
    try {
      // The kernel does the copying, and shares the blocks where the file system can.
      await Deno.copyFile(this.#stdout.path, temporary);
      const stderr = await Deno.open(stderrPath);
      const joined = await Deno.open(temporary, { append: true, mode: PRIVATE_FILE });
      await stderr.readable.pipeTo(joined.writable);
      await Deno.rename(temporary, log);
      return null;
    } catch (error) {
      removeQuietly(temporary);
      return `${FILES.log} could not be written (${causeOf(error)})`;
    }
  }
}
