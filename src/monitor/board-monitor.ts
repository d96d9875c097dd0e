import { sleep, Timer } from "../base/os/time.ts";
import { byNewest, byUrgency, type Overview, type RowSource, type RunEntry } from "./entry.ts";
import { MachineMonitor } from "./machine-monitor.ts";
import type { Machine } from "./machine.ts";

const DOUBT_POLL_MS = 500;
const MAX_DOUBT_POLLS = 10;

/** Every run on a set of machines. Each machine is polled on its own, so a slow one holds up no other. */
export class BoardMonitor {
  readonly machines: readonly Machine[];
  readonly #lookouts: MachineMonitor[];
  readonly #wakers = new Set<() => void>();
  #histories: (readonly RunEntry[])[] = [];
  #history: RunEntry[] = [];
  #closed = false;

  constructor(machines: readonly Machine[], supplements: readonly RowSource[] = []) {
    this.machines = machines;
    this.#lookouts = machines.map((machine) => new MachineMonitor(machine, supplements));
  }

  get overview(): Overview {
    if (this.#lookouts.some(({ history }, at) => history !== this.#histories[at])) {
      this.#histories = this.#lookouts.map(({ history }) => history);
      this.#history = this.#histories.flat().sort(byNewest);
    }
    const current = this.#lookouts.flatMap(({ live, recent }) => [...live, ...recent]).sort(byUrgency);
    return { current, history: this.#history };
  }

  /** Polls every machine once. A heartbeat that is overdue gets a few seconds to prove that it has stopped. */
  async once(): Promise<Overview> {
    await Promise.all(this.#lookouts.map(async (lookout) => {
      await lookout.poll();
      for (let polls = 0; lookout.inDoubt && polls < MAX_DOUBT_POLLS; polls++) {
        await sleep(DOUBT_POLL_MS);
        await lookout.poll();
      }
    }));
    return this.overview;
  }

  /** Polls in the background until `close`, calling `onPoll` after each machine's every poll. */
  start(onPoll: () => void): void {
    for (const lookout of this.#lookouts) this.#keepPolling(lookout, onPoll);
  }

  /** Polls now wherever a poll is not under way. */
  refresh(): void {
    for (const wake of [...this.#wakers]) wake();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.refresh();
    await Promise.allSettled(this.machines.map((machine) => machine.close()));
  }

  async #keepPolling(lookout: MachineMonitor, onPoll: () => void): Promise<void> {
    while (!this.#closed) {
      await lookout.poll(() => this.#closed || onPoll());
      if (this.#closed) return;
      onPoll();
      if (!this.#closed) await this.#pause(lookout.machine.pollMs);
    }
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = new Timer();
      const wake = (): void => {
        timer.cancel();
        this.#wakers.delete(wake);
        resolve();
      };
      this.#wakers.add(wake);
      timer.start(ms, wake);
    });
  }
}

export function allEntries({ current, history }: Overview): RunEntry[] {
  return [...current, ...history];
}
