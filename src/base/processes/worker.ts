import { describeError, quoted, UserError } from "../os/errors.ts";
import { EXIT_NOT_EXECUTABLE, EXIT_NOT_FOUND, findProgram } from "../os/programs.ts";
import { settlesWithin } from "../os/time.ts";
import { identifyProcess } from "./lookup.ts";
import { findFilters } from "./output-filters.ts";
import { type ProcessId, ProcessTree, type Reach } from "./process-tree.ts";
import { TREE_VARIABLE } from "./tree-variable.ts";

export const STOP_GRACE_MS = 8000;
/** For what a worker leaves behind; short, because it holds up the ending. */
const LEFTOVER_GRACE_MS = 1000;
const DRAIN_MS = 300;
/** Output that goes on after the exit is read until it pauses this long, or up to the limit. A filter gets longer. */
const LATE_OUTPUT = { pauseMs: 1500, filterPauseMs: 5000, limitMs: 30_000, filterLimitMs: 300_000 };
/** All that a pipe holds, so that one read lets a fast worker fill it again. */
const READ_BYTES = 64 * 1024;

export interface WorkerSpec {
  command: readonly string[];
  cwd: string;
  /** Added to this process's environment. */
  env: Record<string, string>;
  /** Without it, stdin is the null device. */
  takesInput: boolean;
  /** Sends stderr down the stdout pipe, which is the only way to keep the two in order. */
  mergesOutput: boolean;
  /** The bytes are valid only during the call: every read goes into the same buffer. */
  onStdout(bytes: Uint8Array): void;
  onStderr(bytes: Uint8Array): void;
  /** Asked after each chunk. While the worker lives, no more is read until a promise from here settles. */
  congestion?(): Promise<void> | null;
}

/** One child in a session of its own, with its output drained and its descendants accounted for. */
export class Worker {
  readonly id: ProcessId;
  readonly token: string = crypto.randomUUID();
  readonly tree: ProcessTree;
  /** The exit status, once the output has been read and nothing is left running. */
  readonly finished: Promise<number>;
  readonly #input: WritableStreamDefaultWriter<Uint8Array> | null;
  readonly #hurry = new AbortController();
  #stopping: Promise<void> | null = null;
  #exited = false;
  #reads = 0;
  #outputCutOff = false;
  #sparesOtherSessions = true;

  /** Throws a `UserError` that carries a shell's exit status when the program cannot be started. */
  constructor(spec: WorkerSpec) {
    const child = spawn(spec, this.token);
    this.id = identifyProcess(child.pid);
    this.tree = new ProcessTree(this.id, this.token);
    this.#input = spec.takesInput ? child.stdin.getWriter() : null;
    this.finished = this.#supervise(child, spec);
  }

  get exited(): boolean {
    return this.#exited;
  }

  /** Whether something that the worker left behind was still printing, or may have had more to print, when it was stopped. */
  get outputCutOff(): boolean {
    return this.#outputCutOff;
  }

  /** Queues text for stdin. A worker that has stopped reading shows that in its own way. */
  send(text: string): void {
    this.#input?.write(new TextEncoder().encode(text)).catch(() => {});
  }

  closeInput(): void {
    this.#input?.close().catch(() => {});
  }

  /** Makes the whole tree end with the worker, whatever its exit status will be. */
  leaveNothingBehind(): void {
    this.#sparesOtherSessions = false;
    this.tree.search();
  }

  /** TERM to the whole tree, and KILL after the grace period. */
  stop(graceMs: number = STOP_GRACE_MS): void {
    this.#stopping ??= this.tree.stop("tree", graceMs, this.#hurry.signal);
  }

  kill(): void {
    this.#hurry.abort();
    this.stop();
  }

  async #supervise(child: Deno.ChildProcess, spec: WorkerSpec): Promise<number> {
    const readers = [child.stdout.getReader({ mode: "byob" }), child.stderr.getReader({ mode: "byob" })] as const;
    const pause = (): Promise<unknown> | null => {
      this.#reads++;
      const congestion = spec.congestion?.();
      return congestion ? Promise.race([congestion, child.status]) : null;
    };
    const drained = Promise.all([drain(readers[0], spec.onStdout, pause), drain(readers[1], spec.onStderr, pause)]);
    const { code } = await child.status;
    this.#exited = true;
    const giveUpAt = performance.now() + LATE_OUTPUT.limitMs;
    const wasStopped = this.#stopping !== null;
    const ended = await this.#readLateOutput(drained, giveUpAt);
    // After a clean exit, a process that was given a session of its own was meant to stay.
    const reach = code === 0 && this.#sparesOtherSessions ? "group" : "tree";
    if (!ended && !wasStopped && !this.#outputCutOff) await this.#awaitFilters(drained, reach, giveUpAt);
    if (!this.#stopping) await this.tree.stop(reach, LEFTOVER_GRACE_MS, this.#hurry.signal);
    await this.#stopping;
    if (!await settlesWithin(DRAIN_MS, drained)) await Promise.allSettled(readers.map((reader) => reader.cancel()));
    this.#input?.abort().catch(() => {});
    return code;
  }

  /** Reads on while output still comes, and says whether the pipes ended. A grandchild can hold them open for ever. */
  async #readLateOutput(drained: Promise<unknown>, giveUpAt: number): Promise<boolean> {
    const wasStopped = this.#stopping !== null;
    let quietAt = 0;
    while (true) {
      const reads = this.#reads;
      const ended = await settlesWithin(DRAIN_MS, drained);
      const now = performance.now();
      if (this.#reads > reads) quietAt = now + LATE_OUTPUT.pauseMs;
      if (now >= quietAt || wasStopped) return ended;
      this.#outputCutOff = this.#stopping !== null || (!ended && now >= giveUpAt && !this.#isFiltering(now - giveUpAt));
      if (ended || this.#outputCutOff) return ended;
    }
  }

  /** Whether only filters are left, which will run out of input, and they have not been too long about it. */
  #isFiltering(overdueMs: number): boolean {
    if (LATE_OUTPUT.limitMs + overdueMs >= LATE_OUTPUT.filterLimitMs) return false;
    const members = this.tree.search();
    const filters = findFilters(members);
    return members.every(({ pid, parent }) => filters.has(pid) || members.some((each) => each.pid === parent));
  }

  /** Lets the filters that the output passes through finish, however silent they are. One that does not has lost some. */
  async #awaitFilters(drained: Promise<unknown>, reach: Reach, giveUpAt: number): Promise<void> {
    let members = this.tree.search();
    const filters = findFilters(members);
    if (filters.size === 0) return;
    // A filter ends with its input, which another leftover may hold open.
    await this.tree.stop(reach, LEFTOVER_GRACE_MS, this.#hurry.signal, filters);
    const progress = (): number =>
      members.reduce((sum, { pid, cpuMs }) => sum + (filters.has(pid) ? cpuMs : 0), this.#reads);
    let quietAt = performance.now() + LATE_OUTPUT.filterPauseMs;
    while (!this.#stopping && performance.now() < Math.min(quietAt, giveUpAt)) {
      const before = progress();
      if (await settlesWithin(DRAIN_MS, drained)) break;
      members = this.tree.sample();
      if (findFilters(members).size === 0) break;
      if (progress() !== before) quietAt = performance.now() + LATE_OUTPUT.filterPauseMs;
    }
    const hasEnded = await settlesWithin(0, drained);
    this.#outputCutOff = this.#stopping !== null || (!hasEnded && findFilters(this.tree.search()).size > 0);
  }
}

function spawn({ command, cwd, env, takesInput, mergesOutput }: WorkerSpec, token: string): Deno.ChildProcess {
  const [name = "", ...args] = command;
  const found = findProgram(name, cwd);
  if ("problem" in found) {
    throw found.problem === "missing"
      ? new UserError(
        `cannot start ${quoted(name)}: not found${name.includes("/") ? "" : " on the PATH"}.`,
        EXIT_NOT_FOUND,
      )
      : new UserError(`cannot start ${quoted(name)}: not an executable file.`, EXIT_NOT_EXECUTABLE);
  }
  try {
    // The shell only joins the two outputs and then becomes the worker; it never reads the command.
    return new Deno.Command(mergesOutput ? "/bin/sh" : found.path, {
      args: mergesOutput ? ["-c", 'exec "$0" "$@" 2>&1', name, ...args] : args,
      cwd,
      env: { ...env, PWD: cwd, [TREE_VARIABLE]: token },
      stdin: takesInput ? "piped" : "null",
      stdout: "piped",
      stderr: "piped",
      detached: true,
    }).spawn();
  } catch (error) {
    const status = error instanceof Deno.errors.NotFound ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
    throw new UserError(`cannot start ${quoted(name)}: ${describeError(error)}.`, status);
  }
}

async function drain(
  reader: ReadableStreamBYOBReader,
  take: (bytes: Uint8Array) => void,
  pause: () => Promise<unknown> | null,
): Promise<void> {
  for (let buffer = new ArrayBuffer(READ_BYTES);;) {
    const next = await reader.read(new Uint8Array(buffer));
    if (next.done) return;
    buffer = next.value.buffer;
    try {
      take(next.value);
    } catch (error) {
      // A pipe that is no longer read would block the worker for good.
      reportError(error);
    }
    const paused = pause();
    if (paused) await paused;
  }
}
