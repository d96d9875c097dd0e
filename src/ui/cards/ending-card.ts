import type { RunState } from "../../model/state/run-state.ts";
import { unpainted } from "../theme/look.ts";
import { type DrawContext, type Field, fieldRows, flow, ruled, spaced } from "./layout.ts";
import { endingFacts } from "./ending-facts.ts";
import { missionReport } from "./mission-report.ts";
import { countsPhrase, planPhrase } from "./run-phrases.ts";

/** How the run ended and what it cost, with a blank line above. `crash` says why one that never ended is over. */
export function endingCard(state: RunState, context: DrawContext, crash?: string): string {
  const { look } = context;
  const facts = endingFacts(state, look, crash);
  if (look.decor?.features.mission_report) return `\n${missionReport(state, facts, context)}`;
  const { style } = facts;
  const plan = planPhrase(state, look);
  const headline = [
    { text: spaced(style.mark, style.word), paint: style.paint },
    { text: style.headline, paint: style.paint },
    ...facts.exit,
    { text: plan && `${plan} done`, paint: unpainted },
    { text: countsPhrase(state), paint: unpainted },
    ...facts.spent,
  ];
  const egg: Field = { label: "", value: facts.egg, overflow: "wrap", paint: look.paint.egg };
  return "\n" + ruled([
    ...flow(headline, 2, context),
    ...[...facts.fields, egg, facts.record].flatMap(({ label, value, overflow, paint }) =>
      fieldRows(label, value, overflow, context, paint)
    ),
  ], context);
}
