// The board as Prometheus metrics. No label names a run, so the number of series does not grow with history.
import { listSpending, totalsBy } from "../../actions/upkeep/usage-totals.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { HEALTHS } from "../../model/health/health.ts";
import { hidesRuns, isMachineRow, isUnread, type RunEntry } from "../../monitor/entry.ts";

export const PROMETHEUS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

type Sample = [labels: Record<string, string>, value: number];

/** `machines` are all that were asked, with null for this computer outside a board, which is then called `here`. */
export function prometheusText(
  entries: readonly RunEntry[],
  machines: readonly (string | null)[],
  here: string,
  now: number,
): string {
  const machineOf = ({ machine }: RunEntry): string => machine.name ?? here;
  const names = machines.map((name) => name ?? here);
  const silent = new Set(entries.filter(hidesRuns).map(machineOf));
  const runs = entries.filter((entry) => !isMachineRow(entry));
  const groups = [...Map.groupBy(runs, (run) => `${machineOf(run)}\n${agentLabel(run.state?.agent)}`)].map(
    ([key, members]) => {
      const [machine, agent] = key.split("\n") as [string, string];
      return { labels: { machine, agent }, members, total: totalsBy(listSpending(members), [], here)[0] };
    },
  );
  const byHealth = (isCounted: (run: RunEntry) => boolean, withZeros: boolean): Sample[] =>
    groups.flatMap(({ labels, members }) =>
      HEALTHS.flatMap((health): Sample[] => {
        const count = members.filter((run) => run.health === health && isCounted(run)).length;
        return count > 0 || withZeros ? [[{ health, ...labels }, count]] : [];
      })
    );
  const reported = (figure: "tokens" | "cost_usd"): Sample[] =>
    groups.flatMap(({ labels, total }): Sample[] =>
      typeof total?.[figure] === "number" ? [[labels, total[figure]]] : []
    );
  const withoutCost = groups.flatMap(({ labels, members, total }): Sample[] => {
    const unread = members.filter(isUnread).length;
    return total || unread > 0 ? [[labels, (total?.runs_without_cost ?? 0) + unread]] : [];
  });
  const oldestBlock = (machine: string): number =>
    runs.filter((run) => run.health === "blocked" && machineOf(run) === machine)
      .reduce((most, { since }) => Math.max(most, Math.floor((now - (since ?? now)) / 1000)), 0);
  return [
    gauge("runs", "Runs on record, by health.", byHealth(() => true, true)),
    gauge("runs_needing_person", "Runs that need a person now.", byHealth((run) => run.needsPerson, false)),
    gauge(
      "oldest_block_seconds",
      "How long the longest blocked run has waited; 0 when none is blocked.",
      names.filter((machine) => !silent.has(machine)).map((machine) => [{ machine }, oldestBlock(machine)]),
    ),
    gauge("tokens", "Tokens that the runs on record reported. It falls when records are pruned.", reported("tokens")),
    gauge(
      "cost_usd",
      "Dollars that the runs on record reported. It falls when records are pruned.",
      reported("cost_usd"),
    ),
    gauge("runs_without_cost", "Runs on record whose cost is not known.", withoutCost),
    gauge(
      "machine_up",
      "Whether the machine answered.",
      names.map((machine) => [{ machine }, Number(!silent.has(machine))]),
    ),
  ].join("");
}

function agentLabel(agent: string | null | undefined): string {
  return truncateLine(agent ?? "", 40) || "none";
}

function gauge(name: string, help: string, samples: readonly Sample[]): string {
  const metric = `agent_stream_${name}`;
  const lines = samples.map(([labels, value]) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}="${text.replace(/["\\]/g, "\\$&")}"`);
    return `${metric}{${pairs.join(",")}} ${value}\n`;
  });
  return `# HELP ${metric} ${help}\n# TYPE ${metric} gauge\n${lines.join("")}`;
}
