// What `themes` knows: every theme within reach, and why one of them or none applies.
import { UserError } from "../../base/os/errors.ts";
import type { Capabilities, Env } from "../../base/text/capabilities.ts";
import type { ThemeChoice, ThemeSetting } from "../../store/config/theme-choice.ts";
import { findTheme, type FoundTheme, isThemePath, themeNames } from "./find-theme.ts";

export type CatalogueEntry = { name: string } & ({ found: FoundTheme } | { problem: string });

/** In search order. A theme that was chosen by its path comes first. */
export function listThemes({ theme, project, env }: ThemeChoice): CatalogueEntry[] {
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
export function describeSource({ source }: ThemeSetting, variable: string, { project }: ThemeChoice): string {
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
