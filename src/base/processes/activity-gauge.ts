import { system } from "../system/current.ts";
import type { ProcessInfo } from "./process-table.ts";

interface Totals {
  cpuMs: number;
  ioBytes: number;
}

/** One that `waits` is known to be waiting for another, so what it uses is only its timers, unless it is a lot. */
type Member = Pick<ProcessInfo, "pid" | "parent" | "started"> & Totals & { waits?: boolean };
/** `turnedOver` is whether a process had come or gone since the reading before. */
type Reading = Totals & { at: number; turnedOver?: boolean };

// An idle agent is not still: it collects garbage and rewrites its logs, in short bursts. Work is either more than
// those bursts add up to, or light but steady. Both are per second; docs/health.md has the measurements.
const HEAVY: Totals = { cpuMs: 40, ioBytes: 1024 * 1024 };
const LIGHT: Totals = { cpuMs: 9, ioBytes: 4 * 1024 };
/** An agent that waits for a tool polls it, which takes up to 6% of a core. */
const HEAVY_WHILE_WAITING: Totals = { cpuMs: 150, ioBytes: HEAVY.ioBytes };
/** Loading even `sleep` reads a few kilobytes, which would make a shell's timer loop look like light work. */
const LOADING_BYTES = 16 * 1024;
const STEADY_SHARE = 0.8;
/** The share of looks at which processes must have come or gone. One now and then is only an agent's housekeeping. */
const TURNOVER_SHARE = 0.5;
const WINDOW_MS = 30_000;
const FIGURES = ["cpuMs", "ioBytes"] as const;

/** Tells a process tree that is working from one that merely exists. */
export class ActivityGauge {
  /** All that the tree has used, including members that have since exited. */
  readonly totals: Totals = { cpuMs: 0, ioBytes: 0 };
  readonly #windowMs: number;
  readonly #countsChildren: boolean;
  /** The part of the totals that may be work, and the part that was used by members while they waited. */
  readonly #used = { working: { cpuMs: 0, ioBytes: 0 }, waiting: { cpuMs: 0, ioBytes: 0 } };
  readonly #working: Reading[] = [{ at: 0, cpuMs: 0, ioBytes: 0 }];
  readonly #waiting: Reading[] = [{ at: 0, cpuMs: 0, ioBytes: 0 }];
  #last = new Map<string, Member>();

  /** Without `countsChildren`, what short-lived processes use is never seen, so their coming and going is work. */
  constructor(stallAfterMs: number, countsChildren: boolean = system.countsChildren) {
    this.#countsChildren = countsChildren;
    this.#windowMs = Math.min(WINDOW_MS, stallAfterMs / 2);
  }

  /** Whether the tree has been busy lately. `at` is the time awake since the run began. */
  isBusy(members: readonly Member[], at: number): boolean {
    const turnedOver = this.#add(members) && !this.#countsChildren;
    const working = this.#slide(this.#working, { at, turnedOver, ...this.#used.working });
    const waiting = this.#slide(this.#waiting, { at, ...this.#used.waiting });
    const turnovers = working.slice(1).filter((reading) => reading.turnedOver).length;
    if (turnedOver && turnovers >= TURNOVER_SHARE * (working.length - 1)) return true;
    const steps = working.slice(1).map((reading, before) => reaches(LIGHT, working[before]!, reading));
    const isSteady = steps.filter(Boolean).length >= STEADY_SHARE * steps.length;
    // Asking for the last step keeps old work from counting as new.
    return (steps.at(-1)! && (isSteady || reaches(HEAVY, working[0]!, working.at(-1)!))) ||
      [waiting[0]!, waiting.at(-2)!].every((from) => reaches(HEAVY_WHILE_WAITING, from, waiting.at(-1)!));
  }

  #slide(window: Reading[], reading: Reading): Reading[] {
    while (window.length > 1 && reading.at - window[1]!.at >= this.#windowMs) window.shift();
    window.push(reading);
    return window;
  }

  /** Returns whether any process has come or gone. */
  #add(members: readonly Member[]): boolean {
    const current = new Map(members.map((member) => [`${member.pid} ${member.started}`, member]));
    const exited = [...this.#last].flatMap(([key, member]) => current.has(key) ? [] : member);
    for (const [key, member] of current) {
      const used = member.waits ? this.#used.waiting : this.#used.working;
      if (!this.#last.has(key) && member.ioBytes <= LOADING_BYTES) used.ioBytes -= member.ioBytes;
      // A parent inherits the figures of a child that it has waited for, and those have been counted.
      const counted = [
        this.#last.get(key),
        ...exited.filter(({ parent }) => this.#countsChildren && parent === member.pid),
      ];
      for (const figure of FIGURES) {
        const added = Math.max(0, counted.reduce((left, each) => left - (each?.[figure] ?? 0), member[figure]));
        this.totals[figure] += added;
        used[figure] += added;
      }
    }
    const turnedOver = exited.length > 0 || current.size !== this.#last.size;
    this.#last = current;
    return turnedOver;
  }
}

function reaches(rate: Totals, from: Reading, to: Reading): boolean {
  const seconds = Math.max(1, to.at - from.at) / 1000;
  return FIGURES.some((figure) => to[figure] - from[figure] >= rate[figure] * seconds);
}
