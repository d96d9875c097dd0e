import type { ProcessInfo } from "./process-table.ts";

interface Totals {
  cpuMs: number;
  ioBytes: number;
}

type Member = Pick<ProcessInfo, "pid" | "parent" | "started"> & Totals;
type Reading = Totals & { at: number };

// An idle agent is not still: it collects garbage and rewrites its logs, in short bursts. Work is either more than
// those bursts add up to, or light but steady. Both are per second; docs/health.md has the measurements.
const HEAVY: Totals = { cpuMs: 40, ioBytes: 1024 * 1024 };
const LIGHT: Totals = { cpuMs: 9, ioBytes: 4 * 1024 };
/** Loading even `sleep` reads a few kilobytes, which would make a shell's timer loop look like light work. */
const LOADING_BYTES = 16 * 1024;
const STEADY_SHARE = 0.8;
const WINDOW_MS = 30_000;
const FIGURES = ["cpuMs", "ioBytes"] as const;

/** Tells a process tree that is working from one that merely exists. */
export class ActivityGauge {
  /** All that the tree has used, including members that have since exited. */
  readonly totals: Totals = { cpuMs: 0, ioBytes: 0 };
  readonly #windowMs: number;
  readonly #window: Reading[] = [{ at: 0, cpuMs: 0, ioBytes: 0 }];
  #last = new Map<string, Member>();
  #loadedBytes = 0;

  constructor(stallAfterMs: number) {
    this.#windowMs = Math.min(WINDOW_MS, stallAfterMs / 2);
  }

  /** Whether the tree has been busy lately. `at` is the time awake since the run began. */
  isBusy(members: readonly Member[], at: number): boolean {
    this.#add(members);
    const window = this.#window;
    while (window.length > 1 && at - window[1]!.at >= this.#windowMs) window.shift();
    window.push({ at, cpuMs: this.totals.cpuMs, ioBytes: this.totals.ioBytes - this.#loadedBytes });
    const steps = window.slice(1).map((reading, before) => reaches(LIGHT, window[before]!, reading));
    // Asking for the last step keeps old work from counting as new.
    return steps.at(-1)! &&
      (reaches(HEAVY, window[0]!, window.at(-1)!) || steps.filter(Boolean).length >= STEADY_SHARE * steps.length);
  }

  #add(members: readonly Member[]): void {
    const current = new Map(members.map((member) => [`${member.pid} ${member.started}`, member]));
    const exited = [...this.#last].flatMap(([key, member]) => current.has(key) ? [] : member);
    for (const [key, member] of current) {
      if (!this.#last.has(key) && member.ioBytes <= LOADING_BYTES) this.#loadedBytes += member.ioBytes;
      // A parent inherits the figures of a child that it has waited for, and those have been counted.
      const counted = [this.#last.get(key), ...exited.filter(({ parent }) => parent === member.pid)];
      for (const figure of FIGURES) {
        this.totals[figure] += Math.max(
          0,
          counted.reduce((left, each) => left - (each?.[figure] ?? 0), member[figure]),
        );
      }
    }
    this.#last = current;
  }
}

function reaches(rate: Totals, from: Reading, to: Reading): boolean {
  const seconds = Math.max(1, to.at - from.at) / 1000;
  return FIGURES.some((figure) => to[figure] - from[figure] >= rate[figure] * seconds);
}
