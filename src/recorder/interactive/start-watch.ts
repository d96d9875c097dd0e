/** An agent that has said nothing for this long is either slow or held up. */
const SILENT_START_MS = 25_000;
/** Its use of CPU is averaged over about this long, and is work above this share of a core. */
const WINDOW_MS = 6000;
const BUSY_SHARE = 0.1;

/** Tells an agent that is slow to start from one that waits at a dialog which we do not know. */
export class StartWatch {
  readonly #startedMs: number;
  #samples: { atMs: number; cpuMs: number }[] = [];
  #heldAt: string | null = null;

  constructor(startedMs: number) {
    this.#startedMs = startedMs;
  }

  /** Takes the CPU time that its processes have used so far. */
  noteCpu(cpuMs: number, atMs: number): void {
    this.#samples = [...this.#samples.filter((each) => atMs - each.atMs <= WINDOW_MS), { atMs, cpuMs }];
  }

  /** Whether it has had its time, has drawn something and is doing nothing. That stands while the screen does. */
  seemsHeld(screen: string, now: number): boolean {
    if (screen === this.#heldAt) return true;
    const [first, last] = [this.#samples[0], this.#samples.at(-1)];
    // A total that falls means that a process has ended, which is activity too.
    const isQuiet = first && last && Math.abs(last.cpuMs - first.cpuMs) < BUSY_SHARE * (last.atMs - first.atMs);
    this.#heldAt = isQuiet && now - this.#startedMs > SILENT_START_MS && screen.trim() !== "" ? screen : null;
    return this.#heldAt !== null;
  }
}
