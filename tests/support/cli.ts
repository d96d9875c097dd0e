/** Runs the built executable the way a user would, in a throw-away home with a cleared environment. */
import { dirname, join, resolve } from "node:path";
import { eventually } from "./eventually.ts";
import { systemVariables } from "./macos.ts";
import { killTree, signal } from "./processes.ts";

export const projectRoot = resolve(import.meta.dirname!, "../..");

export function executable(): string {
  return resolve(projectRoot, Deno.env.get("AGENT_STREAM_BIN") || "dist/agent-stream");
}

export interface RunOptions {
  /** Written and then closed. Without it stdin is the null device. */
  stdin?: string | Uint8Array;
  /** Added to the sandbox's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Runs this program in place of the executable. */
  program?: string;
}

export interface SpawnOptions extends RunOptions {
  /** Keeps stdin open for `write` and `closeStdin`. */
  openStdin?: boolean;
  /** Leaves `child.stdout` to the test, to ignore or to close. */
  readStdout?: boolean;
}

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

/** A started process. `stdout` and `stderr` hold what it has printed so far. */
export class Running {
  stdout = "";
  stderr = "";
  exited = false;
  readonly pid: number;
  #stdin?: WritableStreamDefaultWriter<Uint8Array>;
  #readers: ReadableStreamDefaultReader<Uint8Array>[] = [];
  #settled: Promise<unknown>[];

  constructor(readonly child: Deno.ChildProcess, options: SpawnOptions) {
    this.pid = child.pid;
    this.#settled = [child.status.then(() => this.exited = true), this.#collect("stderr")];
    if (options.readStdout !== false) this.#settled.push(this.#collect("stdout"));
    if (options.stdin !== undefined || options.openStdin) this.#stdin = child.stdin.getWriter();
    // A program may exit without reading its input.
    if (options.stdin !== undefined) this.write(options.stdin).catch(() => {});
    if (!options.openStdin) this.closeStdin();
  }

  async write(data: string | Uint8Array): Promise<void> {
    await this.#stdin!.write(typeof data === "string" ? new TextEncoder().encode(data) : data);
  }

  async closeStdin(): Promise<void> {
    await this.#stdin?.close().catch(() => {});
  }

  kill(name: Deno.Signal = "SIGTERM"): void {
    if (!this.exited) signal(this.pid, name);
  }

  /** Waits for the exit and the end of the output. A hang fails the test rather than the whole suite. */
  async wait(timeoutMs = 90_000): Promise<Outcome> {
    const late = Promise.withResolvers<never>();
    const timer = setTimeout(
      () => late.reject(new Error(`still running after ${timeoutMs} ms:\n${this.stdout.slice(-2000)}${this.stderr}`)),
      timeoutMs,
    );
    await Promise.race([Promise.all(this.#settled), late.promise]).finally(() => clearTimeout(timer));
    return { code: (await this.child.status).code, stdout: this.stdout, stderr: this.stderr };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.exited) killTree(this.pid);
    await Promise.allSettled([...this.#readers.map((reader) => reader.cancel()), this.child.stdout.cancel()]);
    await Promise.allSettled([...this.#settled, this.closeStdin()]);
  }

  async #collect(name: "stdout" | "stderr"): Promise<void> {
    const reader = this.child[name].getReader();
    this.#readers.push(reader);
    const decoder = new TextDecoder();
    for (let read; !(read = await reader.read()).done;) this[name] += decoder.decode(read.value, { stream: true });
    this[name] += decoder.decode();
  }
}

export class Sandbox {
  readonly dir = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "as-" }));
  /** The default working directory. */
  cwd = this.dir;
  readonly home = this.path("home");
  /** AGENT_STREAM_HOME. */
  readonly streamHome = join(this.home, ".agent-stream");
  readonly env: Record<string, string> = {
    PATH: `${this.path("bin")}:${Deno.env.get("PATH")}`,
    LANG: "C.UTF-8",
    HOME: this.home,
    AGENT_STREAM_HOME: this.streamHome,
    // Shared by every test, so the executable unpacks once.
    XDG_CACHE_HOME: join(projectRoot, ".cache/test"),
    ...systemVariables,
  };
  #started: Running[] = [];

  constructor() {
    Deno.mkdirSync(this.home);
  }

  path(...parts: string[]): string {
    return resolve(this.dir, ...parts);
  }

  /** The folder of the run with this id, or a file in it. */
  record(id: string, ...parts: string[]): string {
    return join(this.streamHome, "runs", id, ...parts);
  }

  read(...parts: string[]): string {
    return Deno.readTextFileSync(this.path(...parts));
  }

  /** Writes a file, with its folders, and returns its path. */
  write(name: string, content: string | Uint8Array): string {
    const path = this.path(name);
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeFileSync(path, typeof content === "string" ? new TextEncoder().encode(content) : content);
    return path;
  }

  /** Puts a shell script first on the sandbox's PATH and returns its path. */
  script(name: string, shText: string): string {
    const path = this.path("bin", name);
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, `#!/bin/sh\n${shText}\n`, { mode: 0o755 });
    return path;
  }

  environment(changes: RunOptions["env"] = {}): Record<string, string> {
    const entries = Object.entries({ ...this.env, ...changes });
    return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
  }

  spawn(args: string[], options: SpawnOptions = {}): Running {
    const child = new Deno.Command(options.program ?? executable(), {
      args,
      cwd: this.path(options.cwd ?? this.cwd),
      clearEnv: true,
      env: this.environment(options.env),
      stdin: options.stdin !== undefined || options.openStdin ? "piped" : "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    const running = new Running(child, options);
    this.#started.push(running);
    return running;
  }

  run(args: string[], options: RunOptions = {}): Promise<Outcome> {
    return this.spawn(args, options).wait();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#started.map((running) => running[Symbol.asyncDispose]()));
    // A process that is just dying can still add a file.
    await eventually(() => Deno.remove(this.dir, { recursive: true }), { timeoutMs: 5000 });
  }
}

/** `await using box = sandbox()` */
export function sandbox(): Sandbox {
  return new Sandbox();
}
