/** A pseudo-terminal whose output is timed as it arrives. Asking tmux for its screen takes longer than what is measured. */
import { shellWord } from "../../src/base/os/programs.ts";
import type { Running, Sandbox } from "../support/cli.ts";

const PATIENCE_MS = 60_000;

/** A command line that runs `command` on a colour terminal of 120 by 40. */
export function onTerminal(command: string[]): string[] {
  const script = `stty cols 120 rows 40; TERM=xterm-256color exec ${command.map(shellWord).join(" ")}`;
  return Deno.build.os === "darwin"
    ? ["script", "-q", "/dev/null", "sh", "-c", script]
    : ["script", "-qec", script, "/dev/null"];
}

export class Pty {
  readonly process: Running;
  #output = "";
  #check: () => void = () => {};

  constructor(box: Sandbox, command: string[]) {
    const [program, ...args] = onTerminal(command);
    this.process = box.spawn(args, { program, openStdin: true, readStdout: false });
    this.#read().catch(() => {});
  }

  /** Waits for `text` among what has been written since the last wait ended. */
  async shows(text: string): Promise<void> {
    const shown = Promise.withResolvers<void>();
    const timer = setTimeout(
      () => shown.reject(new Error(`no "${text}" in ${this.#output.slice(-2000)}`)),
      PATIENCE_MS,
    );
    this.#check = () => this.#output.includes(text) && shown.resolve();
    this.#check();
    await shown.promise.finally(() => clearTimeout(timer));
    this.#check = () => {};
    this.#output = "";
  }

  /** The milliseconds from `act` until `text` is written. */
  async time(act: () => unknown, text: string): Promise<number> {
    this.#output = "";
    const started = performance.now();
    await Promise.all([act(), this.shows(text)]);
    return performance.now() - started;
  }

  async #read(): Promise<void> {
    for await (const text of this.process.child.stdout.pipeThrough(new TextDecoderStream())) {
      this.#output += text;
      this.#check();
    }
  }
}
