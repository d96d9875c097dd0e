import type { ProcessInfo } from "./process-table.ts";

// An idle agent still ticks. These are the least that counts as work; docs/health.md has the measurements.
const BUSY_CPU_SHARE = 0.05;
const BUSY_BYTES_PER_SECOND = 16 * 1024;
const WINDOW_MS = 10_000;

interface Totals {
  cpuMs: number;
  ioBytes: number;
}

/** Tells a process tree that is working from one that merely exists. */
export class ActivityGauge {
  /** All that the tree has used, including members that have since exited. */
  readonly totals: Totals = { cpuMs: 0, ioBytes: 0 };
  readonly #windowMs: number;
  readonly #window: (Totals & { at: number })[] = [{ at: 0, cpuMs: 0, ioBytes: 0 }];
  #last = new Map<string, Totals>();

  constructor(stallAfterMs: number) {
    this.#windowMs = Math.min(WINDOW_MS, stallAfterMs / 2);
  }

  /** Whether the tree has been busy lately. `at` is the time awake since the run began. */
  isBusy(members: readonly (ProcessInfo & Totals)[], at: number): boolean {
    const current = new Map(members.map((member) => [`${member.pid} ${member.started}`, member]));
    for (const [key, member] of current) {
      for (const figure of ["cpuMs", "ioBytes"] as const) {
        this.totals[figure] += Math.max(0, member[figure] - (this.#last.get(key)?.[figure] ?? 0));
      }
    }
    this.#last = current;
    while (this.#window.length > 1 && at - this.#window[1]!.at >= this.#windowMs) this.#window.shift();
    const from = this.#window[0]!;
    const previous = this.#window.at(-1)!;
    this.#window.push({ at, ...this.totals });
    // The window smooths out a garbage collection; the last step keeps old work from counting as new.
    return this.#busySince(from, at) && this.#busySince(previous, at);
  }

  #busySince(from: Totals & { at: number }, at: number): boolean {
    const ms = Math.max(1, at - from.at);
    return (this.totals.cpuMs - from.cpuMs) / ms >= BUSY_CPU_SHARE ||
      (this.totals.ioBytes - from.ioBytes) / (ms / 1000) >= BUSY_BYTES_PER_SECOND;
  }
}
