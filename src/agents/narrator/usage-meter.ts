import { type Usage, USAGE_KEYS, type UsageKey } from "../../model/activity/activity.ts";
import { asNumber, asObject, type JsonObject } from "../../base/json/narrow.ts";

/** Figures straight from an event. Whatever is not a number of zero or more is taken as unknown. */
export type UsageReport = { [Key in UsageKey]?: unknown };

const MAX_MODELS = 100;

/** Keeps a run's usage totals, however its agent counts them. */
export class UsageMeter {
  readonly #earlier: Usage;
  readonly #totals: Usage = {};
  #changed = false;

  /** `earlier` is what the runs that this one continues have already used. */
  constructor(earlier: Usage = {}) {
    this.#earlier = earlier;
  }

  /** Totals for this run. */
  set(report: UsageReport): void {
    this.#update(report, (_, value) => value);
  }

  /** Figures for one more step of this run. */
  add(report: UsageReport): void {
    this.#update(report, (key, value) => (this.#totals[key] ?? 0) + value);
  }

  /** Totals that run on across a resume. One below the earlier runs' share shows that the agent started afresh. */
  setForSession(report: UsageReport): void {
    this.#update(report, (key, value) => {
      const earlier = this.#earlier[key] ?? 0;
      return value >= earlier - 1e-6 ? Math.max(0, value - earlier) : value;
    });
  }

  get totals(): Usage {
    return { ...this.#totals };
  }

  /** The totals, if they changed since the last call. */
  takeChange(): Usage | null {
    if (!this.#changed) return null;
    this.#changed = false;
    return this.totals;
  }

  #update(report: UsageReport, total: (key: UsageKey, value: number) => number): void {
    for (const key of USAGE_KEYS) {
      const value = asNumber(report[key]);
      if (value === null || value < 0 || value > Number.MAX_SAFE_INTEGER) continue;
      const rounded = key === "cost_usd" ? Number(total(key, value).toFixed(6)) : Math.round(total(key, value));
      this.#changed ||= rounded !== this.#totals[key];
      this.#totals[key] = rounded;
    }
  }
}

/** The sum of the figures that are known, or null when none is. */
export function sumKnown(...figures: unknown[]): number | null {
  let sum: number | null = null;
  for (const figure of figures) if (asNumber(figure) !== null) sum = (sum ?? 0) + (figure as number);
  return sum;
}

/** The entries of an object that gives usage by model name. */
export function perModel(byName: unknown): JsonObject[] {
  return Object.values(asObject(byName)).slice(0, MAX_MODELS).map(asObject);
}
