import { Timer } from "../../base/os/time.ts";
import { ActivityGauge } from "../../base/processes/activity-gauge.ts";
import type { ProcessTree } from "../../base/processes/process-tree.ts";

/** More than an idle agent uses: a share of one core, and a least amount for short periods. */
const WORK = { share: 0.04, cpuMs: 50 };

/** Times a worker that stays after its verdict. One that prints or uses the CPU is working, and gets more time. */
export class LingerTimer {
  readonly #timer = new Timer();
  readonly #graceMs: number;
  readonly #tree: () => ProcessTree | undefined;
  readonly #onLinger: () => void;
  #printedAt = -Infinity;

  constructor(graceMs: number, tree: () => ProcessTree | undefined, onLinger: () => void) {
    this.#graceMs = graceMs;
    this.#tree = tree;
    this.#onLinger = onLinger;
  }

  /** Begins the grace period, unless it has begun. */
  start(): void {
    if (!this.#timer.running) this.#watch(this.#graceMs);
  }

  noteOutput(): void {
    this.#printedAt = performance.now();
  }

  cancel(): void {
    this.#timer.cancel();
  }

  #watch(ms: number): void {
    const gauge = new ActivityGauge(ms);
    const cpuMs = (): number => {
      gauge.isBusy((this.#tree()?.sample() ?? []).map((member) => ({ ...member, ioBytes: 0 })), 0);
      return gauge.totals.cpuMs;
    };
    const before = cpuMs();
    this.#timer.start(ms, () => {
      const leftMs = this.#printedAt + this.#graceMs - performance.now();
      if (cpuMs() - before >= Math.max(WORK.cpuMs, WORK.share * ms)) this.#watch(this.#graceMs);
      else if (leftMs > 0) this.#watch(leftMs);
      else this.#onLinger();
    });
  }
}
