import { lookFor } from "../theme/choose-look.ts";
import type { ThemeChoice } from "../../store/config/theme-choice.ts";
import { type CatalogueEntry, sourceOf, themeCatalogue, whyNoThemes } from "../theme/catalogue.ts";
import { findTheme } from "../theme/search.ts";
import type { PaneContext } from "./context.ts";
import { safe } from "./layout.ts";
import { planGauge } from "./plan-gauge.ts";
import { tildePath } from "../../base/text/units.ts";
import { displayWidth, wrap } from "../../base/text/width.ts";
import { type Paint, unpainted } from "../theme/look.ts";
import { themedLook } from "../theme/themed-look.ts";

const FULL_TERMINAL = { depth: "16", unicode: true, isTerminal: true } as const;
const SAMPLE_PLAN = ["done", "done", "done", "active", "pending"] as const;

/** Every theme, then which one applies here and why. `context` is in the base look. */
export function themeList(choice: ThemeChoice, context: PaneContext): string[] {
  const { look, warning } = lookFor(choice, FULL_TERMINAL, "pane");
  const chosen = look.decor && findTheme(choice.theme.value, choice.project.folder, choice.env);
  const isChosen = (entry: CatalogueEntry): boolean =>
    chosen !== null && "found" in entry &&
    entry.found.path === chosen.path && entry.found.theme.name === chosen.theme.name;
  const { theme, loudness } = choice;
  const obstacle = whyNoThemes(context.look.capabilities, choice.env);
  const say = (text: string, paint: Paint = unpainted): string[] => paragraph(text, 0, paint, context);
  const baseBecause = warning && !chosen ? null : loudness.value === "quiet" ? "the loudness is quiet" : obstacle;
  return [
    ...themeCatalogue(choice).flatMap((entry) => [...entryRows(entry, isChosen(entry), choice, context), ""]),
    ...say(`Theme here: ${theme.value}, ${sourceOf(theme, "AGENT_STREAM_THEME", choice)}.`),
    ...say(`Loudness: ${loudness.value}, ${sourceOf(loudness, "AGENT_STREAM_LOUDNESS", choice)}.`),
    ...warning ? say(`${context.look.marks.warn} ${warning}`, context.look.paint.warn) : [],
    ...baseBecause ? say(`The base look is used instead, because ${baseBecause}.`) : [],
    ...say("`agent-stream themes preview NAME` shows one.", context.look.paint.dim),
  ];
}

function entryRows(entry: CatalogueEntry, chosen: boolean, { env }: ThemeChoice, context: PaneContext): string[] {
  const { paint, marks, capabilities } = context.look;
  const name = safe(entry.name);
  if ("problem" in entry) {
    return [paint.err(`${marks.error} ${name}  broken`), ...paragraph(entry.problem, 4, paint.err, context)];
  }
  const { theme, path } = entry.found;
  const own = whyNoThemes(capabilities, env) === null
    ? themedLook(theme, capabilities, { surface: "pane", motion: false, eggs: false })
    : context.look;
  const lead = `${chosen ? paint.accent(marks.active) : " "} ${own.paint.accent(name)}`;
  const origin = paint.dim(path === null ? "built in" : tildePath(safe(path), context.home));
  const fits = displayWidth(`${lead}  ${origin}`) <= context.width;
  return [
    ...fits ? [`${lead}  ${origin}`] : [lead, `    ${origin}`],
    ...paragraph(theme.description, 4, unpainted, context),
    ...own.decor?.gauge ? [`    ${planGauge(SAMPLE_PLAN, context.width - 4, own)}`] : [],
  ];
}

function paragraph(text: string, indent: number, paint: Paint, { width }: PaneContext): string[] {
  return wrap(safe(text), width - indent).map((line) => " ".repeat(indent) + paint(line));
}
