import type { Answer } from "../agents/dialogue.ts";
import { isInsideRun } from "../control/guards.ts";
import type { Asked } from "../state/asked.ts";

/** Keys that come this soon after a request appears were typed before it could be read. */
const TYPE_AHEAD_MS = 500;

/** Lets the person at an attached pane answer a request: y or n for a permission, a line of text for a question. */
export class AnswerKeys {
  readonly #onAnswer: (id: string, answer: Answer) => void;
  #reader: Deno.ChildProcess | null = null;

  constructor(onAnswer: (id: string, answer: Answer) => void) {
    this.#onAnswer = onAnswer;
  }

  /** Listens for an answer to this request, and to no other. Returns false when there is no keyboard to listen to. */
  listen(request: Asked): boolean {
    this.stop();
    if (isInsideRun() || !Deno.stdin.isTerminal() || !Deno.stdout.isTerminal() || !isInForeground()) return false;
    try {
      if (request.kind === "permission") Deno.stdin.setRaw(true, { cbreak: true });
      // A read of our own stdin could not be called off, and would stop the recorder once it was put in the background.
      this.#reader = new Deno.Command("cat", { stdin: "inherit", stdout: "piped", stderr: "null" }).spawn();
    } catch {
      return false;
    }
    this.#read(this.#reader, request).catch(() => {});
    return true;
  }

  stop(): void {
    const reader = this.#reader;
    if (!reader) return;
    this.#reader = null;
    for (const undo of [() => reader.kill("SIGKILL"), () => isInForeground() && Deno.stdin.setRaw(false)]) {
      try {
        undo();
      } catch {
        // The terminal has gone, and the reader with it.
      }
    }
  }

  async #read(reader: Deno.ChildProcess, { id, kind }: Asked): Promise<void> {
    const shownAt = performance.now();
    for await (const typed of reader.stdout.pipeThrough(new TextDecoderStream())) {
      if (reader !== this.#reader || performance.now() - shownAt < TYPE_AHEAD_MS) continue;
      if (kind === "input" && typed.trim() !== "") this.#onAnswer(id, { how: "reply", text: typed.trim() });
      else if (/^y$/i.test(typed)) this.#onAnswer(id, { how: "allow" });
      else if (/^n$/i.test(typed)) this.#onAnswer(id, { how: "deny", message: null });
    }
  }
}

/** A background job that touches its terminal is stopped by the system. */
function isInForeground(): boolean {
  try {
    const { stdout } = new Deno.Command("ps", { args: ["-o", "pgid=", "-o", "tpgid=", "-p", `${Deno.pid}`] })
      .outputSync();
    const [ours, foreground] = new TextDecoder().decode(stdout).trim().split(/\s+/);
    return ours === foreground;
  } catch {
    return false;
  }
}
