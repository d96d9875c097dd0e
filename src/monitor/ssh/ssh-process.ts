import { describeError } from "../../base/os/errors.ts";
import { settlesWithin } from "../../base/os/time.ts";
import { reapAtExit } from "./reaper.ts";

const DRAIN_MS = 200;
const GRACE_MS = 1000;
const MAX_STDERR = 8192;
const STDOUT_BYTES = 32 * 1024;
const STDERR_BYTES = 2048;

type Reader = ReadableStreamBYOBReader;

export interface Ending {
  code: number;
  stderr: string;
}

export interface Exchange {
  stdin: string;
  /** Sent after `stdin`, as fast as the other side takes it. */
  input?: ReadableStream<Uint8Array>;
  /** Leaves stdin open for another exchange. */
  more?: boolean;
  signal: AbortSignal;
  /** The bytes are only lent. May throw, which ends the process. Returns true once nothing more is wanted. */
  onStdout(bytes: Uint8Array): boolean;
}

/** One running ssh, and whatever it starts. */
export class SshProcess {
  readonly ended: Promise<Ending>;
  readonly #child: Deno.ChildProcess;
  readonly #stdin: WritableStreamDefaultWriter<Uint8Array>;
  #exited = false;
  #onStdout: ((bytes: Uint8Array) => void) | null = null;

  constructor([program, ...args]: readonly string[]) {
    try {
      // With no terminal of its own, neither ssh nor a jump host's ssh can prompt over the screen.
      const options = { args, stdin: "piped", stdout: "piped", stderr: "piped", detached: true } as const;
      this.#child = new Deno.Command(program!, options).spawn();
    } catch (error) {
      const cause = error instanceof Deno.errors.NotFound ? "it is not on the PATH" : describeError(error);
      throw new Error(`cannot run ${program}: ${cause}`);
    }
    this.#stdin = this.#child.stdin.getWriter();
    this.ended = this.#readToEnd();
  }

  /** Null when `onStdout` was satisfied; else how ssh ended. When it rejects, the process is gone. */
  async exchange({ stdin, input, more, signal, onStdout }: Exchange): Promise<Ending | null> {
    const outcome = Promise.withResolvers<null>();
    const abort = (): void => outcome.reject(signal.reason);
    signal.addEventListener("abort", abort);
    if (signal.aborted) abort();
    this.#onStdout = (bytes) => {
      try {
        if (onStdout(bytes)) outcome.resolve(null);
      } catch (error) {
        outcome.reject(error);
      }
    };
    this.#stdin.write(new TextEncoder().encode(stdin)).catch(() => {});
    if (input) this.#send(input);
    else if (!more) this.#stdin.close().catch(() => {});
    try {
      return await Promise.race([outcome.promise, this.ended]);
    } catch (error) {
      this.kill();
      await this.ended;
      throw error;
    } finally {
      this.#onStdout = null;
      signal.removeEventListener("abort", abort);
    }
  }

  /** Something that an rc file started can keep a session open for ever, so the wait is short. */
  async finish(): Promise<void> {
    this.#stdin.close().catch(() => {});
    if (!await settlesWithin(GRACE_MS, this.ended)) this.kill();
    await this.ended;
  }

  kill(): void {
    try {
      if (!this.#exited) Deno.kill(-this.#child.pid, "SIGKILL");
    } catch {
      // It has just exited.
    }
  }

  async #send(input: ReadableStream<Uint8Array>): Promise<void> {
    try {
      for await (const bytes of input) await this.#stdin.write(bytes);
    } catch {
      // The reply, or the lack of one, tells what happened.
    }
    await this.#stdin.close().catch(() => {});
  }

  async #readToEnd(): Promise<Ending> {
    const [out, err] = [this.#child.stdout, this.#child.stderr].map((pipe) => pipe.getReader({ mode: "byob" })) as [
      Reader,
      Reader,
    ];
    const decoder = new TextDecoder();
    let stderr = "";
    // A shell that prints when nothing was asked of it is not one to ask again.
    const readOut = pump(out, STDOUT_BYTES, (bytes) => this.#onStdout ? this.#onStdout(bytes) : this.kill());
    const readErr = pump(err, STDERR_BYTES, (bytes) => stderr = (stderr + decoder.decode(bytes)).slice(-MAX_STDERR));
    const spare = reapAtExit(this.#child.pid);
    const { code } = await this.#child.status;
    this.#exited = true;
    spare();
    this.#stdin.abort().catch(() => {});
    // A new master connection inherits the pipes, so their end may be a minute away.
    if (this.#onStdout) await settlesWithin(DRAIN_MS, Promise.all([readOut, readErr]));
    await Promise.allSettled([out.cancel(), err.cancel()]);
    return { code, stderr };
  }
}

/** Reads into one buffer. A stream's own reader takes 64 KiB for every read, which a large board would pile up. */
async function pump(reader: Reader, size: number, take: (bytes: Uint8Array) => void): Promise<void> {
  try {
    for (let buffer = new ArrayBuffer(size);;) {
      const { done, value } = await reader.read(new Uint8Array(buffer));
      if (done) return;
      take(value);
      buffer = value.buffer;
    }
  } catch {
    // The exit status tells what happened.
  }
}
