import type { Health } from "../../model/health/health.ts";
import { isMachineRow, type Overview, wasFolded } from "../../monitor/entry.ts";
import type { Machine } from "../../monitor/machine.ts";
import { isQueued, wasNeverStarted } from "../../model/queue.ts";

/** Decides when to ring: once when a run or a machine begins to need a person, and once when a run finishes. */
export class Bell {
  /** A run keeps its health here while its machine is silent, so that the same news does not ring again after. */
  #known = new Map<string, Health>();
  #history: Overview["history"] | null = null;
  #folded: Overview["folded"];
  #silent = new Set<Machine>();
  /** What a machine holds when it first answers was already so. */
  #neverHeard = new Set<Machine>();
  /** Why queued tasks need a person. Each cause rings once, however many it holds. */
  #heldUp = new Set<string>();

  rings({ current, history, folded }: Overview): boolean {
    const isFirst = this.#history === null;
    const silent = new Set(current.filter(isMachineRow).map(({ machine }) => machine));
    let rings = [...silent].some((machine) => !this.#silent.has(machine));
    const before = this.#known;
    const historyMoved = history !== this.#history;
    if (historyMoved) this.#known = new Map();
    for (const entry of historyMoved ? [...current, ...history] : current) {
      const { key, kind, machine, health, needsPerson, reason, state } = entry;
      if (isMachineRow({ kind })) continue;
      const was = before.get(key) ?? (wasFolded(entry, this.#folded) ? health : undefined);
      const is = silent.has(machine) ? was ?? health : health;
      const isNews = wasNeverStarted(state) && (state!.status !== "ended" || !needsPerson)
        ? needsPerson && !this.#heldUp.has(`${machine.name} ${reason}`)
        : needsPerson || state?.status === "ended";
      rings ||= is !== was && !this.#neverHeard.has(machine) && isNews;
      this.#known.set(key, is);
    }
    this.#neverHeard = isFirst ? silent : this.#neverHeard.intersection(silent);
    this.#heldUp = new Set(
      current.flatMap(({ machine, state, reason }) => isQueued(state) ? `${machine.name} ${reason}` : []),
    );
    this.#silent = silent;
    this.#history = history;
    this.#folded = folded;
    return rings && !isFirst;
  }
}
