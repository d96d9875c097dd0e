import type { RunState } from "../../model/state/run-state.ts";
import { type Look, unpainted } from "../theme/look.ts";
import { cleanLine, type DrawContext, type Field, fieldRows, flow, type Phrase, ruled, spaced } from "./layout.ts";
import { type EndingFacts, endingFacts } from "./ending-facts.ts";
import { countsPhrase, planPhrase } from "./run-phrases.ts";
import { agentTitle, cardBackground, cardField, hasValue, insideCard, labelWidth, themedCard } from "./themed-card.ts";
import { planGauge, planLook } from "./plan-gauge.ts";
import { displayWidth, wrap } from "../../base/text/width.ts";
import { backgroundLevel } from "../theme/background.ts";
import { plural } from "../../base/text/units.ts";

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
  const rows = [...facts.fields, egg, facts.record]
    .flatMap(({ label, value, overflow, paint }) => fieldRows(label, value, overflow, context, paint));
  return "\n" + ruled([...flow(headline, 2, context), ...rows], context);
}

/** The ending of a theme with `mission_report`. */
function missionReport(state: RunState, facts: EndingFacts, context: DrawContext): string {
  const { look } = context;
  const { paint, words } = look;
  const inside = insideCard(context);
  const fields = facts.fields.filter(hasValue);
  const record = [facts.record].filter(hasValue);
  const labels = labelWidth([...fields, ...record]);
  const statuses = state.todos.map(({ status }) => status);
  const hasFailed = facts.kind === "failed" || facts.kind === "error" || facts.kind === "crashed";
  const gaugeLook = hasFailed ? planLook({ open: false, health: "failed" }, look) : look;
  const rows = [
    ...outcomeRows(facts, inside),
    ...statuses.length > 0 ? [planGauge(statuses, inside.width, gaugeLook)] : [],
    ...flow([...counts(state, look), ...facts.spent], 0, inside),
    ...fields.flatMap((field) => cardField(field, labels, inside)),
    ...wrap(facts.egg ?? "", inside.width).map(paint.egg),
    ...record.flatMap((field) => cardField(field, labels, inside)),
  ];
  const title = [paint.title(words.report_title), agentTitle(state.id, state.agent, look)];
  const level = backgroundLevel(state, state.elapsed_s, Infinity, look);
  return `${
    [...themedCard(title, rows, context), ...cardBackground(state.id, { row: 2, level }, context)].join("\n")
  }\n`;
}

/** Draws the outcome. The mark and the plain word share the first row, whatever the theme's headline is. */
function outcomeRows({ kind, assurance, style, exit }: EndingFacts, context: DrawContext): string[] {
  const word = (kind === "success" && assurance === "claimed") || kind === "error" ? kind : style.word;
  const headline = style.headline.toLowerCase() === word ? "" : style.headline;
  const together = `${style.mark} ${headline}  ${word}`;
  const texts = headline !== "" && displayWidth(together) <= context.width
    ? [together]
    : [spaced(style.mark, word), headline];
  return flow([...texts.map((text) => ({ text, paint: style.paint })), ...exit], 2, context);
}

function counts({ counts: { tools, errors }, todo_counts: { dropped } }: RunState, look: Look): Phrase[] {
  const { words, paint, marks } = look;
  return [
    { text: counted(tools, words.tool || "tool"), paint: unpainted },
    { text: errors > 0 ? spaced(marks.error, counted(errors, words.error || "error")) : "", paint: paint.err },
    // The gauge counts these as finished.
    { text: dropped > 0 ? cleanLine(`${plural(dropped, "plan item")} dropped`) : "", paint: unpainted },
  ];
}

/** Counts in a theme's word, which is pluralised only where it looks like a plain English noun. */
function counted(count: number, word: string): string {
  const noun = word.replace(/:$/, "");
  if (count === 1 || !/[a-z]$/.test(noun) || /([^s]s|[^e]ed)$/.test(noun)) return cleanLine(`${count} ${noun}`);
  return cleanLine(`${count} ${noun.replace(/([^aeiou])y$/, "$1ie").replace(/(s|x|z|ch|sh)$/, "$1e")}s`);
}
