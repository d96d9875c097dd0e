import { raiseOpenFileLimit } from "../../base/system/open-file-limit.ts";
import { expandHome } from "../../store/config/folders.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { removeQuietly } from "../../base/os/files.ts";
import { shellWord } from "../../base/os/programs.ts";
import { dirname } from "../../base/os/paths.ts";
import { settlesWithin } from "../../base/os/time.ts";
import type { Env } from "../../base/text/capabilities.ts";
import { Frame, GarbledReply } from "./frame.ts";
import { Refusals } from "./refusals.ts";
import { ShellPool } from "./shell-pool.ts";
import { socketFolder } from "./socket-folder.ts";
import { SshProcess } from "./ssh-process.ts";

const COMMAND_DEADLINE_MS = 20_000;
const CONTROL_DEADLINE_MS = 1500;
/** sshd allows ten sessions on a connection. */
const MAX_SESSIONS = 8;
const CLOCK_CHECK_MS = 1000;
/** A gap this long between two looks at the clock means that this computer slept. */
const SLEPT_MS = 15_000;
const EXIT_SSH_FAILED = 255;
/** A plain `sh` reads ahead of its script. `read` takes one line and no more, and fails if that is cut short. */
const SHELL_WITH_INPUT = `sh -c 'read -r s && eval "$(printf %b "$s")" 3<&0'`;

const OPTIONS = [
  ...["BatchMode=yes", "ConnectTimeout=5", "ServerAliveInterval=5", "ServerAliveCountMax=2", "LogLevel=ERROR"],
  // A host's entry in ~/.ssh/config may be set up for working on it by hand.
  ...["RequestTTY=no", "RemoteCommand=none", "ClearAllForwardings=yes"],
];

export interface ScriptOptions {
  maxBytes: number;
  deadlineMs?: number;
  /** For a script that only reads and will soon be followed by another: it may share a shell, and may be run twice. */
  routine?: boolean;
  /** Bytes that the script reads from descriptor 3. Not for a routine script. */
  input?: ReadableStream<Uint8Array>;
}

/** Runs `sh` scripts at one ssh destination, over one shared connection where that can be done safely. */
export class SshConnection {
  readonly destination: string;
  /** Null when each command opens its own connection. */
  readonly sockets: string | null;
  readonly refusals: Refusals = new Refusals();
  readonly #ssh: string[];
  readonly #calls = new Map<AbortController, Promise<unknown>>();
  readonly #shells = new ShellPool();
  readonly #closing = new AbortController();
  #opening: Promise<unknown> | null = null;
  #resetting: Promise<void> = Promise.resolve();
  #lookedAtClock = Date.now();

  constructor(destination: string, env: Env = Deno.env.toObject()) {
    // Each connection keeps about five files open.
    if (Deno.build.standalone) raiseOpenFileLimit();
    this.destination = destination;
    this.sockets = socketFolder(env);
    const sharing = this.sockets === null
      ? []
      : ["ControlMaster=auto", `ControlPath=${this.sockets}/%C`, "ControlPersist=60"];
    const program = (env.AGENT_STREAM_SSH?.trim() || "ssh").split(/\s+/).map((word) => expandHome(word, env));
    this.#ssh = [...program, ...[...OPTIONS, ...sharing].flatMap((option) => ["-o", option])];
  }

  /** What the script printed. Rejects with the reason in a few words. */
  async run(script: string, options: ScriptOptions): Promise<Uint8Array> {
    const { deadlineMs = COMMAND_DEADLINE_MS } = options;
    if (this.#calls.size === 0) this.#noticeSleep(4 * SLEPT_MS);
    await this.#resetting;
    // The first command makes the master; others that started with it would each open a connection.
    if (this.#opening) await settlesWithin(CONTROL_DEADLINE_MS, this.#opening);
    while (this.#calls.size >= MAX_SESSIONS) await Promise.race(this.#calls.values());
    this.#closing.signal.throwIfAborted();
    this.refusals.check();

    const abort = new AbortController();
    const deadline = setTimeout(() => this.#reset(`no answer within ${deadlineMs / 1000} s`, abort), deadlineMs);
    const clock = setInterval(() => this.#noticeSleep(SLEPT_MS), CLOCK_CHECK_MS);
    const reply = this.#exchange(script, options, abort.signal).finally(() => {
      clearTimeout(deadline);
      clearInterval(clock);
      this.#calls.delete(abort);
    });
    this.#calls.set(abort, reply.catch(() => {}));
    this.#opening ??= this.#calls.get(abort)!;
    return await reply;
  }

  /** Gives this terminal to a one-line script until that ends. Resolves to its exit status, or to ssh's own. */
  async runInTerminal(script: string): Promise<number> {
    const [program, ...options] = this.#ssh;
    const args = [...options, "-t", this.destination, `sh -c ${shellWord(script)}`];
    return (await new Deno.Command(program!, { args, stdin: "inherit" }).spawn().status).code;
  }

  /** Whether a master connection is up. */
  async isShared(): Promise<boolean> {
    return this.sockets !== null && await this.#control(["-O", "check"]) !== null;
  }

  /** Ends every command. The master stays for a minute, for the next viewer. */
  async close(): Promise<void> {
    this.#closing.abort(new Error("the connection was closed"));
    for (const call of this.#calls.keys()) call.abort(this.#closing.signal.reason);
    await Promise.all([...this.#calls.values(), this.#resetting]);
    await this.#shells.clear();
  }

  async #exchange(
    script: string,
    { maxBytes, routine, input }: ScriptOptions,
    signal: AbortSignal,
  ): Promise<Uint8Array> {
    const frame = new Frame(maxBytes);
    const waiting = routine ? this.#shells.take() : undefined;
    if (!waiting && this.#calls.size + this.#shells.idle >= MAX_SESSIONS) this.#shells.take()?.kill();
    // The script goes on stdin, so the login shell, be it fish or csh, has only to start `sh`.
    const shell = waiting ?? new SshProcess([...this.#ssh, this.destination, input ? SHELL_WITH_INPUT : "sh"]);
    if (routine && !waiting) this.#shells.adopt(shell);
    const ending = await shell.exchange({
      stdin: input ? asOneLine(frame.wrap(script)) : frame.wrap(script),
      input,
      more: routine,
      signal,
      onStdout: (bytes) => (frame.push(bytes), frame.reply !== null),
    });
    if (ending === null) {
      if (!waiting) this.refusals.noteLogin();
      if (routine) this.#shells.giveBack(shell);
      else await shell.finish();
      return frame.reply!;
    }
    // A shell that died while it waited says nothing about whether the machine can be reached now.
    if (waiting && !frame.begun) return await this.#exchange(script, { maxBytes }, signal);
    const { code, stderr } = ending;
    if (frame.begun) throw new Error("the connection ended in the middle of an answer");
    const complaint = stderr.split("\n").map((line) => line.replace(/^[@\s]+|[@\s]+$/g, "")).filter((line) =>
      /\p{L}/u.test(line)
    );
    if (code === EXIT_SSH_FAILED) {
      const error = new Error(truncateLine(complaint[0] ?? "ssh could not connect", 200));
      this.refusals.noteFailure(error, stderr);
      throw error;
    }
    throw new GarbledReply(
      `the answer is garbled${complaint.length > 0 ? `: ${truncateLine(complaint.at(-1)!, 160)}` : ""}`,
    );
  }

  #noticeSleep(gapMs: number): void {
    const slept = Date.now() - this.#lookedAtClock > gapMs;
    this.#lookedAtClock = Date.now();
    if (slept && this.#opening) this.#reset("this computer was asleep; reconnecting", ...this.#calls.keys());
  }

  /** A master whose connection has died accepts commands and never answers them, so it is replaced. */
  #reset(reason: string, ...calls: AbortController[]): void {
    for (const call of calls) call.abort(new Error(reason));
    this.#opening = null;
    this.#shells.clear();
    if (this.sockets !== null) this.#resetting = this.#resetting.then(() => this.#dropMaster());
  }

  async #dropMaster(): Promise<void> {
    // Unlike `exit`, this spares what other viewers are running over a master that was sound after all.
    if (await this.#control(["-O", "stop"]) !== null) return;
    const socket = /^controlpath (.+)$/m.exec(await this.#control(["-G"]) ?? "")?.[1];
    if (socket && dirname(socket) === this.sockets) removeQuietly(socket);
  }

  /** The output of an ssh that does not connect; null when it fails. */
  async #control(args: string[]): Promise<string | null> {
    let output = "";
    try {
      this.#closing.signal.throwIfAborted();
      const ending = await new SshProcess([...this.#ssh, ...args, this.destination]).exchange({
        stdin: "",
        signal: AbortSignal.any([this.#closing.signal, AbortSignal.timeout(CONTROL_DEADLINE_MS)]),
        onStdout(bytes): boolean {
          if ((output += new TextDecoder().decode(bytes)).length > 64 * 1024) throw new Error("too much output");
          return false;
        },
      });
      return ending?.code === 0 ? output : null;
    } catch {
      return null;
    }
  }
}

/** A script as the line that `SHELL_WITH_INPUT` expects. */
function asOneLine(script: string): string {
  return `${script.replaceAll("\\", "\\\\").replaceAll("\n", "\\n")}\n`;
}
