import type { Reporting } from "../../agents/agent.ts";
import { formatCost } from "../../base/text/units.ts";

const WAITS = "the rest will wait for a person once the first task has ended";
const INSTEAD = "Leave --budget out and limit each task with";

/** What a queue's budget is worth with an agent that reports its cost and its tokens so. */
export function budgetNotice(dollars: number, cost: Reporting, tokens: Reporting): string {
  const budget = `--budget ${formatCost(dollars)}`;
  const limits = tokens === "each step" ? "--max-tokens or --timeout" : "--timeout";
  if (cost === "never") {
    return `${budget} cannot be kept: this agent's cost cannot be known, so ${WAITS}. ${INSTEAD} ${limits}; ` +
      "`agent-stream queue resume --budget none` lifts it now.";
  }
  if (cost === "perhaps") {
    return `${budget} is checked only between tasks, and whether this program reports its cost cannot be known. ` +
      `If it does not, ${WAITS}; ${limits} works without a cost.`;
  }
  return `${budget} is checked only between tasks, so those that are running can pass it. --max-cost caps each one.`;
}
