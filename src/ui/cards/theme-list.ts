import { chooseLook } from "../theme/choose-look.ts";
import type { ThemeChoice, ThemeSetting } from "../../store/config/theme-choice.ts";
import { findTheme, type FoundTheme, isThemePath, themeNames } from "../theme/find-theme.ts";
import { cleanLine, type DrawContext, wrapIndented } from "./layout.ts";
import { planGauge } from "./plan-gauge.ts";
import { tildePath } from "../../base/text/units.ts";
import { displayWidth } from "../../base/text/width.ts";
import { type Paint, unpainted } from "../theme/look.ts";
import { themedLook } from "../theme/themed-look.ts";
import { UserError } from "../../base/os/errors.ts";
import type { Capabilities, Env } from "../../base/text/capabilities.ts";

const FULL_TERMINAL = { depth: "16", unicode: true, isTerminal: true } as const;
const SAMPLE_PLAN = ["done", "done", "done", "active", "pending"] as const;

/** Every theme, then which one applies here and why. `context` is in the base look. */
export function themeList(choice: ThemeChoice, context: DrawContext): string[] {
  const { look, warning } = chooseLook(choice, FULL_TERMINAL, "pane");
  const chosen = look.decor && findTheme(choice.theme.value, choice.project.folder, choice.env);
  const isChosen = (entry: CatalogueEntry): boolean =>
    chosen !== null && "found" in entry &&
    entry.found.path === chosen.path && entry.found.theme.name === chosen.theme.name;
  const { theme, loudness } = choice;
  const obstacle = whyNoThemes(context.look.capabilities, choice.env);
  const say = (text: string, paint: Paint = unpainted): string[] => paragraph(text, 0, paint, context);
  const baseBecause = warning && !chosen ? null : loudness.value === "quiet" ? "the loudness is quiet" : obstacle;
  return [
    ...listThemes(choice).flatMap((entry) => [...entryRows(entry, isChosen(entry), choice, context), ""]),
    ...say(`Theme here: ${theme.value}, ${describeSource(theme, "AGENT_STREAM_THEME", choice)}.`),
    ...say(`Loudness: ${loudness.value}, ${describeSource(loudness, "AGENT_STREAM_LOUDNESS", choice)}.`),
    ...warning ? say(`${context.look.marks.warn} ${warning}`, context.look.paint.warn) : [],
    ...baseBecause ? say(`The base look is used instead, because ${baseBecause}.`) : [],
    ...say("`agent-stream themes preview NAME` shows one.", context.look.paint.dim),
  ];
}

function entryRows(entry: CatalogueEntry, chosen: boolean, { env }: ThemeChoice, context: DrawContext): string[] {
  const { paint, marks, capabilities } = context.look;
  const name = cleanLine(entry.name);
  if ("problem" in entry) {
    return [paint.err(`${marks.error} ${name}  broken`), ...paragraph(entry.problem, 4, paint.err, context)];
  }
  const { theme, path } = entry.found;
  const own = whyNoThemes(capabilities, env) === null
    ? themedLook(theme, capabilities, { surface: "pane", motion: false, eggs: false })
    : context.look;
  const lead = `${chosen ? paint.accent(marks.active) : " "} ${own.paint.accent(name)}`;
  const origin = paint.dim(path === null ? "built in" : tildePath(cleanLine(path), context.home));
  const fits = displayWidth(`${lead}  ${origin}`) <= context.width;
  return [
    ...fits ? [`${lead}  ${origin}`] : [lead, `    ${origin}`],
    ...paragraph(theme.description, 4, unpainted, context),
    ...own.decor?.gauge ? [`    ${planGauge(SAMPLE_PLAN, context.width - 4, own)}`] : [],
  ];
}

function paragraph(text: string, indent: number, paint: Paint, { width }: DrawContext): string[] {
  return wrapIndented(cleanLine(text), indent, width - indent, paint);
}

type CatalogueEntry = { name: string } & ({ found: FoundTheme } | { problem: string });

/** Finds every theme within reach, in search order. A theme that was chosen by its path comes first. */
function listThemes({ theme, project, env }: ThemeChoice): CatalogueEntry[] {
  const names = themeNames(project.folder, env);
  return [...isThemePath(theme.value) ? [theme.value] : [], ...names].map((name) => {
    try {
      return { name, found: findTheme(name, project.folder, env) };
    } catch (error) {
      if (error instanceof UserError) return { name, problem: error.message };
      throw error;
    }
  });
}

/** Where a setting came from, as the end of a sentence. */
function describeSource({ source }: ThemeSetting, variable: string, { project }: ThemeChoice): string {
  return {
    flag: "set on the command line",
    environment: `set by ${variable}`,
    "project config": `set in ${project.folder}/config.json`,
    default: "the default",
  }[source];
}

/** Why no theme can be shown on this output, or null when one can. */
export function whyNoThemes({ depth, unicode, isTerminal }: Capabilities, env: Env): string | null {
  if (depth !== "none") return unicode ? null : "the locale is not UTF-8";
  if (env.NO_COLOR) return "NO_COLOR is set";
  if (env.AGENT_RUN_COLOR === "never") return "AGENT_RUN_COLOR is never";
  if (!isTerminal && env.AGENT_RUN_COLOR !== "always") return "the output is not a terminal";
  return env.TERM ? "TERM is dumb" : "TERM is not set";
}
