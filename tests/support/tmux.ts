/** A real terminal for tests: one pane on a private tmux server. */
import assert from "node:assert/strict";
import type { RunOptions, Sandbox } from "./cli.ts";
import { eventually } from "./eventually.ts";
import { isAlive, killTree } from "./processes.ts";

export interface TerminalOptions extends Pick<RunOptions, "env" | "cwd"> {
  columns?: number;
  rows?: number;
}

const CONFIG = `set -g status off
set -g remain-on-exit on
set -g escape-time 0
set -g history-limit 10000
set -g default-terminal screen-256color
set -gq remain-on-exit-format ""
`;

export class Terminal {
  #socket: string;
  #env: Record<string, string>;
  #pid = 0;

  private constructor(box: Sandbox, options: TerminalOptions) {
    this.#socket = box.path(`tmux-${crypto.randomUUID().slice(0, 8)}`);
    this.#env = box.environment({ SHELL: "/bin/sh", ...options.env });
  }

  static async start(box: Sandbox, command: string[], options: TerminalOptions = {}): Promise<Terminal> {
    const terminal = new Terminal(box, options);
    const size = ["-x", `${options.columns ?? 80}`, "-y", `${options.rows ?? 24}`];
    // tmux sets TERM itself, and hands a one-word command to a shell; `env` settles both.
    const term = options.env?.TERM ? [`TERM=${options.env.TERM}`] : [];
    const session = ["new-session", "-d", "-P", "-F", "#{pane_pid}", ...size, "-c", box.path(options.cwd ?? box.cwd)];
    const config = box.write("tmux.conf", CONFIG);
    terminal.#pid = Number(await terminal.tmux("-f", config, ...session, "env", ...term, ...command));
    return terminal;
  }

  /** The process id of the command. */
  get pid(): number {
    return this.#pid;
  }

  async tmux(...args: string[]): Promise<string> {
    const options = { args: ["-u", "-S", this.#socket, ...args], clearEnv: true, env: this.#env };
    const { success, stdout, stderr } = await new Deno.Command("tmux", options).output();
    assert.ok(success, `tmux ${args.join(" ")}: ${new TextDecoder().decode(stderr)}`);
    return new TextDecoder().decode(stdout);
  }

  /** Presses keys by their tmux names: `q`, `Enter`, `C-c`, `Down`. */
  async keys(...names: string[]): Promise<void> {
    await this.tmux("send-keys", ...names);
  }

  async type(text: string): Promise<void> {
    await this.tmux("send-keys", "-l", "--", text);
  }

  async resize(columns: number, rows: number): Promise<void> {
    await this.tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`);
  }

  /** The screen as text; `history` adds what scrolled off, `colour` keeps the escapes. */
  capture({ history = false, colour = false } = {}): Promise<string> {
    return this.tmux("capture-pane", "-p", ...history ? ["-S", "-"] : [], ...colour ? ["-e"] : []);
  }

  /** Waits until the screen shows this, and returns the screen. */
  waitFor(expected: string | RegExp, options: { history?: boolean } = {}): Promise<string> {
    return eventually(async () => {
      const screen = await this.capture(options);
      const shown = typeof expected === "string" ? screen.includes(expected) : expected.test(screen);
      assert.ok(shown, `expected ${expected} on this screen:\n${screen}`);
      return screen;
    }, { intervalMs: 50 });
  }

  /** The value of a tmux format such as `alternate_on` or `cursor_flag`. */
  async property(name: string): Promise<string> {
    return (await this.tmux("display-message", "-p", `#{${name}}`)).trim();
  }

  /** Waits for the command to end; 128+N after signal N. */
  exitCode(): Promise<number> {
    return eventually(async () => {
      // tmux can miss the exit of a pane until another of its children ends. It can miss this one too, hence -b.
      await this.tmux("run-shell", "-b", "true");
      const ending = await this.tmux("display-message", "-p", "#{pane_dead_status},#{pane_dead_signal}");
      const [status, signal] = ending.trim().split(",");
      assert.ok(status || signal, "the command is still running");
      return status ? Number(status) : 128 + Number(signal);
    }, { intervalMs: 50 });
  }

  /** Takes the terminal away, as a dropped connection does. */
  async hangUp(): Promise<void> {
    await this.tmux("kill-server");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (isAlive(this.#pid)) killTree(this.#pid);
    await this.hangUp().catch(() => {});
  }
}

/** `await using term = await terminal(box, [executable(), "follow", "last"], { columns: 100, rows: 30 })` */
export const terminal = Terminal.start;
