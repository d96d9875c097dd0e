import { deniedCount } from "../state/outcome.ts";
import type { OutcomeKind, RunState } from "../state/run-state.ts";
import { cost, duration, tokenCount } from "../terminal/units.ts";
import { unpainted } from "../theme/look.ts";
import type { PaneContext } from "./context.ts";
import { field, flow, type Phrase, ruled, safe, spaced } from "./layout.ts";
import { outcomeStyle } from "./outcome-style.ts";
import { countsPhrase, planPhrase } from "./run-phrases.ts";

const CAPTURE_FAILED = "failed: the record does not hold all of the worker's output";

/** How the run ended and what it cost, with a blank line above. `crash` says why one that never ended is over. */
export function endingCard(state: RunState, context: PaneContext, crash?: string): string {
  const { paint, words } = context.look;
  // Until a run has ended, its outcome only holds the agent's latest verdict.
  const kind = state.status === "ended" ? state.outcome?.kind ?? null : null;
  return "\n" + ruled([
    ...flow(headline(state, crash ? "crashed" : kind, context), 2, context),
    ...field("why", crash, "wrap", context, paint.err),
    ...field(words.header.task, state.task, "shorten", context),
    ...field("summary", state.outcome?.summary, "wrap", context),
    ...field("error", kind === "success" ? null : state.last_error, "wrap", context, paint.err),
    ...field("capture", state.outcome?.capture === "failed" ? CAPTURE_FAILED : null, "wrap", context, paint.warn),
    ...field("record", state.record?.dir, "whole path", context),
  ], context);
}

function headline(state: RunState, kind: OutcomeKind | "crashed" | null, { look }: PaneContext): Phrase[] {
  const style = outcomeStyle(kind, look);
  const exit = state.outcome?.exit ?? null;
  const remark = remarkOn(state, kind);
  const plan = planPhrase(state, look);
  const denied = deniedCount(state);
  const { tokens } = state.counts;
  const dollars = state.usage?.cost_usd;
  return [
    { text: spaced(style.mark, style.word), paint: style.paint },
    {
      text: spaced(exit === null ? "" : safe(`exit ${exit}`), remark && `(${remark})`),
      paint: remark ? look.paint.warn : unpainted,
    },
    { text: duration(state.elapsed_s), paint: unpainted },
    { text: plan && `${plan} done`, paint: unpainted },
    { text: countsPhrase(state), paint: unpainted },
    { text: denied > 0 ? `${denied} denied` : "", paint: look.paint.warn },
    { text: tokens === null ? "" : `${tokenCount(tokens)} ${tokens === 1 ? "token" : "tokens"}`, paint: unpainted },
    { text: dollars === undefined ? "" : cost(dollars), paint: unpainted },
  ];
}

/** Explains an exit status that would mislead if it stood alone. */
function remarkOn({ result, outcome, format }: RunState, kind: OutcomeKind | "crashed" | null): string {
  if (kind === "error") return "the harness reported an error";
  if (kind === "failed" && result?.kind === "success") return "the agent reported success";
  if (kind === "success" && outcome?.exit) return "stopped after its result";
  if (kind === "exited" && format !== null && format !== "text") return "the agent gave no verdict";
  return "";
}
