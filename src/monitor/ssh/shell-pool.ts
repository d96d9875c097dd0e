import { Timer } from "../../base/os/time.ts";
import type { SshProcess } from "./ssh-process.ts";

/** Long enough to make starting ssh a small part of the cost, short enough that spare sessions do not pile up. */
const LIFETIME_MS = 60_000;

/** Remote shells that wait for another script. Starting ssh and a login shell costs far more than a poll does. */
export class ShellPool {
  readonly #idle: SshProcess[] = [];
  /** Every shell that is still within its lifetime, busy or idle. */
  readonly #young = new Map<SshProcess, Timer>();
  readonly #finishing = new Set<Promise<void>>();

  get idle(): number {
    return this.#idle.length;
  }

  adopt(shell: SshProcess): void {
    const timer = new Timer();
    timer.start(LIFETIME_MS, () => this.#retire(shell));
    this.#young.set(shell, timer);
    shell.ended.then(() => this.#retire(shell));
  }

  take(): SshProcess | undefined {
    return this.#idle.pop();
  }

  giveBack(shell: SshProcess): void {
    if (this.#young.has(shell)) this.#idle.push(shell);
    else this.#finish(shell);
  }

  /** Ends the idle shells now, and the busy ones when they are given back. */
  async clear(): Promise<void> {
    for (const shell of this.#idle) shell.kill();
    for (const shell of [...this.#young.keys()]) this.#retire(shell);
    await Promise.all(this.#finishing);
  }

  #retire(shell: SshProcess): void {
    this.#young.get(shell)?.cancel();
    this.#young.delete(shell);
    const at = this.#idle.indexOf(shell);
    if (at >= 0) this.#finish(this.#idle.splice(at, 1)[0]!);
  }

  #finish(shell: SshProcess): void {
    const done = shell.finish().finally(() => this.#finishing.delete(done));
    this.#finishing.add(done);
  }
}
