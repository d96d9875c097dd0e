import type { Usage } from "../activity/activity.ts";

/** How full a context is does not add up, so it is left out. */
const SPENT = ["input", "output", "cached", "cost_usd"] as const;

/** What several runs have spent. A figure that none of them knows stays unknown. */
export function totalUsage(usages: readonly (Usage | null)[]): Usage {
  const total: Usage = {};
  for (const usage of usages) {
    for (const key of SPENT) if (usage?.[key] !== undefined) total[key] = (total[key] ?? 0) + usage[key];
  }
  return total;
}
