import type { Answer, LoggedRequest } from "../../model/state/requests.ts";
import { isInsideRun } from "../../actions/control/inside-run.ts";
import { Timer } from "../../base/os/time.ts";
import { Keyboard } from "./keyboard.ts";

/** Keys that come this soon after a request appears were typed before it could be read. */
const TYPE_AHEAD_MS = 500;
/** No signal tells a running job that it has been brought to the foreground. */
const RETRY_MS = 1000;

/** Lets the person at an attached pane answer a request: y or n for a permission, a line of text for a question. */
export class AnswerKeys {
  readonly #onAnswer: (id: string, answer: Answer) => void;
  readonly #retry = new Timer();
  #request: LoggedRequest | null = null;
  #keyboard: Keyboard | null = null;
  /** The keyboard changes hands one step at a time. */
  #changes: Promise<unknown> = Promise.resolve();

  constructor(onAnswer: (id: string, answer: Answer) => void) {
    this.#onAnswer = onAnswer;
    // After Ctrl-Z the shell has had the terminal, and may have kept it.
    Deno.addSignalListener("SIGCONT", () => this.#retake());
  }

  /** Listens for an answer to this request, and to no other. Resolves to false when there is no keyboard for now. */
  listen(request: LoggedRequest): Promise<boolean> {
    this.#request = !isInsideRun() && Deno.stdout.isTerminal() ? request : null;
    return this.#retake();
  }

  /** Keys count for nothing from now on. Resolves once the terminal is as it was. */
  async stop(): Promise<void> {
    this.#request = null;
    await this.#retake();
  }

  #retake(): Promise<boolean> {
    return this.#changes = this.#changes.then(async () => {
      const old = this.#keyboard;
      this.#keyboard = null;
      this.#retry.cancel();
      await old?.release();
      const request = this.#request;
      if (!request || !Deno.stdin.isTerminal()) return false;
      const keyboard = this.#keyboard = await Keyboard.take(request.kind === "input" ? "lines" : "keys");
      const tryLater = (): void => this.#retry.start(RETRY_MS, () => this.#retake());
      if (!keyboard) tryLater();
      else this.#read(keyboard, request).catch(() => {}).then(() => keyboard === this.#keyboard && tryLater());
      return keyboard !== null;
    }).catch(() => false);
  }

  async #read(keyboard: Keyboard, { id, kind }: LoggedRequest): Promise<void> {
    const shownAt = performance.now();
    for await (const typed of keyboard.typed) {
      if (id !== this.#request?.id || performance.now() - shownAt < TYPE_AHEAD_MS) continue;
      if (kind === "input" && typed.trim() !== "") this.#onAnswer(id, { how: "reply", text: typed.trim() });
      else if (/^y$/i.test(typed)) this.#onAnswer(id, { how: "allow" });
      else if (/^n$/i.test(typed)) this.#onAnswer(id, { how: "deny", message: null });
    }
  }
}
