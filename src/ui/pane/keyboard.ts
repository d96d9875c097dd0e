// The system stops a whole background job when any part of it touches its terminal, and a read of our own stdin could
// not be called off. So the recorder never touches it: children do, with those two signals ignored. Nor does
// it block on them, since a change of mode waits for a terminal that Ctrl-S has frozen.
const UNSTOPPABLE = 'trap "" TTIN TTOU';
/** Prints the terminal's mode, and drops what was typed so far, half a line included. */
const CLEAR = 'mode=$(stty -g) && stty -icanon min 0 time 0 && cat >/dev/null && stty "$mode" && echo "$mode"';

/** The terminal's keyboard, borrowed for a while by a process that must never be stopped for it. */
export class Keyboard {
  /** Ends when the keyboard is lost, as after Ctrl-Z and `bg`. */
  readonly typed: ReadableStream<string>;
  readonly #reader: Deno.ChildProcess;
  readonly #mode: string;

  /** Borrows the keyboard. Null while this process is in the background. */
  static async take(unit: "keys" | "lines"): Promise<Keyboard | null> {
    const mode = await inForeground(unit === "keys" ? `${CLEAR} && stty -icanon -echo min 1 time 0` : CLEAR);
    return mode ? new Keyboard(mode) : null;
  }

  private constructor(mode: string) {
    this.#mode = mode;
    this.#reader = shell("exec cat").spawn();
    this.typed = this.#reader.stdout.pipeThrough(new TextDecoderStream());
  }

  async release(): Promise<void> {
    try {
      this.#reader.kill("SIGKILL");
    } catch {
      // The terminal has gone, and the reader with it.
    }
    await inForeground('stty "$1"', this.#mode);
  }
}

function shell(script: string, ...args: string[]): Deno.Command {
  const stdio = { stdin: "inherit", stdout: "piped", stderr: "null" } as const;
  return new Deno.Command("/bin/sh", { args: ["-c", `${UNSTOPPABLE}; ${script}`, "sh", ...args], ...stdio });
}

/** What a script printed. In the background it is not run, since the terminal is then somebody else's. */
async function inForeground(script: string, ...args: string[]): Promise<string> {
  // Ctrl-Z between two changes of mode would leave the terminal in neither.
  const guarded = `trap "" TSTP; [ $(ps -o pgid= -p $$) = $(ps -o tpgid= -p $$) ] && ${script}`;
  try {
    return new TextDecoder().decode((await shell(guarded, ...args).output()).stdout).trim();
  } catch {
    return "";
  }
}
