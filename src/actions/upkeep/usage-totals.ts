import { totalUsage, type Usage } from "../../model/activity/activity.ts";
import { findAgentByFormat } from "../../agents/registry.ts";
import { byLastChange, type RunEntry, startTime } from "../../monitor/entry.ts";
import { isDemo } from "../../agents/demo/demo.ts";
import { wasNeverStarted } from "../../model/queue.ts";

export const GROUPINGS = ["day", "project", "agent", "model", "machine"] as const;
export type Grouping = typeof GROUPINGS[number];

/** One row of `usage --json`. A figure that none of its runs reported is null. */
export type UsageRow = { [Key in Grouping]?: string | null } & {
  runs: number;
  input: number | null;
  output: number | null;
  cached: number | null;
  tokens: number | null;
  cost_usd: number | null;
  runs_without_tokens: number;
  runs_without_cost: number;
  /** What the runs are known to have used beyond these figures, such as `subagents`. */
  usage_lacks: string[];
};

export interface Spending {
  run: RunEntry;
  /** On this computer's clock. */
  started: number;
  usage: Usage | null;
  tokens: number | null;
}

/** What each run spent by itself, oldest first. The demo spends nothing, nor does a task that never started. */
export function listSpending(entries: readonly RunEntry[]): Spending[] {
  const runs = entries.filter(({ kind, state }) =>
    kind === "run" && state && !isDemo(state.agent) && !wasNeverStarted(state)
  )
    .map((run) => ({ run, started: startTime(run) }))
    .sort((a, b) => a.started - b.started || byLastChange(a.run, b.run));
  const conversations = new Map<string, Usage>();
  return runs.map(({ run, started }) => {
    const { session, format, continues, counts } = run.state!;
    const conversation = `${run.machine.name} ${format} ${session ?? run.key}`;
    const earlier = conversations.get(conversation) ?? {};
    const usage = run.state!.usage && { ...run.state!.usage };
    // `send` leaves the earlier share out as it records. A session that was resumed by hand still holds it.
    for (const key of usage && continues === null ? findAgentByFormat(format)?.runningTotals ?? [] : []) {
      if (usage![key]! >= earlier[key]!) usage![key]! -= earlier[key]!;
    }
    conversations.set(conversation, totalUsage([earlier, usage]));
    const tokens = usage?.input !== undefined && usage.output !== undefined
      ? usage.input + usage.output
      : counts.tokens;
    return { run, started, usage, tokens };
  });
}

/** One row for each combination of the groupings, in their order; with none, a single total. */
export function totalsBy(spending: readonly Spending[], groupings: readonly Grouping[], here: string): UsageRow[] {
  const groupLabels = ({ run, started }: Spending): (string | null)[] =>
    groupings.map((grouping) => {
      if (grouping === "day") return localDay(started);
      if (grouping === "machine") return run.machine.name ?? here;
      if (grouping === "model") return run.state!.model ?? run.state!.model_requested;
      return grouping === "agent" ? run.state!.agent : run.state!.project.name;
    });
  const groups = Map.groupBy(spending, (each) => JSON.stringify(groupLabels(each)));
  return [...groups].sort(([a], [b]) => a < b ? -1 : 1).map(([, members]) => {
    const labels = groupLabels(members[0]!);
    const { input = null, output = null, cached = null, cost_usd } = totalUsage(members.map(({ usage }) => usage));
    const counted = members.flatMap(({ tokens }) => tokens ?? []);
    return {
      ...Object.fromEntries(groupings.map((grouping, at) => [grouping, labels[at]])),
      ...{ runs: members.length, input, output, cached },
      tokens: counted.length === 0 ? null : counted.reduce((sum, tokens) => sum + tokens, 0),
      cost_usd: cost_usd === undefined ? null : Number(cost_usd.toFixed(6)),
      runs_without_tokens: members.length - counted.length,
      runs_without_cost: members.filter(({ usage }) => usage?.cost_usd === undefined).length,
      usage_lacks: [...new Set(members.flatMap(({ run }) => run.state!.usage_lacks ?? []))].sort(),
    };
  });
}

function localDay(ms: number): string {
  const date = new Date(ms);
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) => String(part).padStart(2, "0")).join(
    "-",
  );
}
