// The panels beside a run's narration.
import { Fragment, type VNode } from "preact";
import { formatCost, formatDuration, formatTokens } from "../../../base/text/units.ts";
import type { Metric, RunState, Todo } from "../../../model/state/run-state.ts";
import type { PageRun } from "../run-protocol.ts";
import { age, Badge, type Icon, type Tone } from "./health.tsx";

const STAGES_SHOWN = 5;
const MARKS: Record<Todo["status"], [Tone, Icon]> = {
  done: ["ok", "tick"],
  active: ["accent", "pulse"],
  pending: ["calm", "ring"],
  dropped: ["calm", "off"],
};

/** The plan, or else the stages. An item looks under way only while its run is. */
export function Plan({ state, isWorking }: { state: RunState; isWorking: boolean }): VNode | null {
  const stages = state.stages.slice(-STAGES_SHOWN).map(({ i, name }): Todo => (
    { n: i, text: `${i}. ${name}`, status: i <= (state.progress?.done ?? 0) ? "done" : "active" }
  ));
  const items = state.todos.length > 0 ? state.todos : stages;
  return items.length === 0 ? null : (
    <section class="card padded stack close">
      <div class="line spread">
        <h2>{items === stages ? "Stages" : "Plan"}</h2>
        {state.progress && <span class="dim small">{state.progress.done} of {state.progress.total}</span>}
      </div>
      <ol class="plan">
        {items.map(({ text, status }, at) => {
          const [tone, icon] = status === "active" && !isWorking ? ["plain", "rest"] as const : MARKS[status];
          return (
            <li key={at} class={status}>
              <Badge tone={tone} icon={icon} />
              <span>
                <span class="unseen">{status}:</span>
                {text}
              </span>
            </li>
          );
        })}
      </ol>
    </section>
  );
}

export function Metrics({ state }: { state: RunState }): VNode | null {
  const metrics = Object.entries(state.metrics);
  return metrics.length === 0 ? null : (
    <section class="card padded stack close">
      <h2>Metrics</h2>
      {metrics.map(([name, { value, unit, history }]) => (
        <div key={name}>
          <p class="line spread small">
            {name} <b>{value} {unit}</b>
          </p>
          {history.length > 1 && <Sparkline history={history} />}
        </div>
      ))}
    </section>
  );
}

function Sparkline({ history }: Pick<Metric, "history">): VNode {
  const values = history.map(([, value]) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const height = (value: number): number => high === low ? 15 : 28 - 26 * (value - low) / (high - low);
  const points = values.map((value, at) => `${100 * at / (values.length - 1)},${height(value) || 15}`).join(" ");
  return (
    <svg
      class="spark"
      viewBox="0 0 100 30"
      preserveAspectRatio="none"
      role="img"
      aria-label={`from ${values[0]} to ${values.at(-1)}`}
    >
      <polygon points={`0,30 ${points} 100,30`} />
      <polyline points={points} />
    </svg>
  );
}

export function Facts({ state }: { state: RunState }): VNode {
  const { usage, worktree, counts, verification: check } = state;
  const facts = {
    model: state.model ?? state.model_requested,
    branch: worktree?.branch ?? state.project.branch,
    changes: worktree?.changes,
    check: check && `${check.command} (${check.status})`,
    took: state.status === "ended" && formatDuration(state.elapsed_s),
    tools: counts.tools > 0 && `${counts.tools}${counts.tool_errors ? `, ${counts.tool_errors} failed` : ""}`,
    tokens: usage?.input !== undefined && usage.output !== undefined &&
      `${formatTokens(usage.input)} in, ${formatTokens(usage.output)} out`,
    cost: usage?.cost_usd !== undefined && formatCost(usage.cost_usd),
    "not counted": state.usage_lacks,
    id: state.id,
  };
  return (
    <section class="card padded stack close">
      <h2>Run</h2>
      <Pairs pairs={Object.entries(facts).flatMap(([name, value]) => value ? [[name, value] as const] : [])} />
    </section>
  );
}

export function Why({ explanation, word }: Pick<PageRun, "explanation"> & { word: string }): VNode {
  const { evidence, stderr, screen, next } = explanation;
  return (
    <section class="card padded stack close">
      <h2>Why it is {word}</h2>
      <Pairs
        pairs={evidence.map(({ signal, value, age_s }) => [signal, value, age_s ? `${age(age_s * 1000)} ago` : ""])}
      />
      {screen && (
        <details open>
          <summary class="small">Its screen</summary>
          <pre class="well">{screen}</pre>
        </details>
      )}
      {stderr.length > 0 && (
        <details>
          <summary class="small">End of its output</summary>
          <pre class="well">{stderr.join("\n")}</pre>
        </details>
      )}
      {next.length > 0 && (
        <details>
          <summary class="small">In a terminal</summary>
          <pre class="well">{next.map(({ command, why }) => `# ${why}\n${command}`).join("\n\n")}</pre>
        </details>
      )}
    </section>
  );
}

function Pairs({ pairs }: { pairs: (readonly [name: string, value: string, when?: string])[] }): VNode {
  return (
    <dl class="pairs">
      {pairs.map(([name, value, when], at) => (
        <Fragment key={at}>
          <dt>{name}</dt>
          <dd>{value} {when && <time class="dim">{when}</time>}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
