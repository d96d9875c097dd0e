import type { Health } from "../../model/health/health.ts";
import { isMachineRow, type Overview } from "../../monitor/entry.ts";
import type { Machine } from "../../monitor/machine.ts";

/** Decides when to ring: once when a run or a machine begins to need a person, and once when a run finishes. */
export class Bell {
  /** A run keeps its health here while its machine is silent, so that the same news does not ring again after. */
  #known = new Map<string, Health>();
  #history: Overview["history"] | null = null;
  #silent = new Set<Machine>();
  /** What a machine holds when it first answers was already so. */
  #neverHeard = new Set<Machine>();

  rings({ current, history }: Overview): boolean {
    const isFirst = this.#history === null;
    const silent = new Set(current.filter(isMachineRow).map(({ machine }) => machine));
    let rings = [...silent].some((machine) => !this.#silent.has(machine));
    const before = this.#known;
    const historyMoved = history !== this.#history;
    if (historyMoved) this.#known = new Map();
    for (
      const { key, kind, machine, health, needsPerson, state } of historyMoved ? [...current, ...history] : current
    ) {
      if (isMachineRow({ kind })) continue;
      const was = before.get(key);
      const is = silent.has(machine) ? was ?? health : health;
      rings ||= is !== was && !this.#neverHeard.has(machine) && (needsPerson || state?.status === "ended");
      this.#known.set(key, is);
    }
    this.#neverHeard = isFirst ? silent : this.#neverHeard.intersection(silent);
    this.#silent = silent;
    this.#history = history;
    return rings && !isFirst;
  }
}
