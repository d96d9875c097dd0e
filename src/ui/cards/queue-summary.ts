import type { QueueOverview } from "../../actions/queue/control.ts";
import { formatCost } from "../../base/text/units.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { isQueued } from "../../model/queue.ts";
import { HEALTHS } from "../../model/health/health.ts";

/** The lines above the queue's table: how its tasks stand, its budgets, and what holds it up. */
export function queueSummary({ tasks, jobs, pause, budgets }: QueueOverview): string[] {
  const counts = HEALTHS.map((health) => [tasks.filter((task) => task.health === health).length, health] as const)
    .flatMap(([count, health]) => count > 0 ? `${count} ${health}` : []);
  const holdUps = tasks.flatMap((task) => isQueued(task.state) && task.needsPerson ? task.reason : []);
  if (pause && pause.lifted_by === "person") holdUps.push(`${truncateLine(pause.reason, 400)}.`);
  return [
    `${counts.join(", ") || "The queue is empty"}; ${jobs} at a time.`,
    ...budgets.map(({ limit, spent, unknown }) =>
      `${unknown.length > 0 ? "At least " : ""}${formatCost(spent)} spent of a budget of ${formatCost(limit)}.`
    ),
    ...new Set(holdUps),
  ];
}
