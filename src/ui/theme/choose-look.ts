import { quoted, UserError } from "../../base/os/errors.ts";
import { resolve } from "../../base/os/paths.ts";
import type { Capabilities, Env } from "../../base/text/capabilities.ts";
import { baseLook, type Look } from "./look.ts";
import { LOUDNESSES } from "./theme.ts";
import { type Surface, themedLook } from "./themed-look.ts";
import { type ProjectConfig, readProjectConfig } from "../../store/config/project-config.ts";
import { findTheme, meansBaseLook } from "./search.ts";
import { FileProblem } from "../../base/user-files/read.ts";

const DEFAULT_THEME = "space";

export interface ThemeFlags {
  theme?: string;
  loudness?: string;
  noEggs?: boolean;
}

export interface Setting {
  value: string;
  source: "flag" | "environment" | "project config" | "default";
}

/** What was asked for, whatever a terminal can show of it. */
export interface ThemeChoice {
  theme: Setting;
  loudness: Setting;
  /** Null leaves it to the theme. */
  eggs: boolean | null;
  project: ProjectConfig;
  env: Env;
}

/** `dir` is where to look for a project's config, unless AGENT_STREAM_PROJECT_DIR names another place. */
export function chooseTheme(dir: string | null, env: Env, flags: ThemeFlags = {}): ThemeChoice {
  const project = readProjectConfig(env.AGENT_STREAM_PROJECT_DIR ? resolve(env.AGENT_STREAM_PROJECT_DIR) : dir);
  const theme = firstOf(flags.theme, env.AGENT_STREAM_THEME, project.theme, DEFAULT_THEME);
  return {
    theme: theme.value === "auto" ? { ...theme, value: DEFAULT_THEME } : theme,
    loudness: firstOf(flags.loudness, env.AGENT_STREAM_LOUDNESS, project.loudness, "loud"),
    eggs: flags.noEggs || env.AGENT_STREAM_EGGS === "0" ? false : project.eggs ?? null,
    project,
    env,
  };
}

export interface ChosenLook {
  look: Look;
  /** The one thing to tell the user, when something was broken. */
  warning: string | null;
}

/** Never throws for anything in a file or a variable: whatever is broken gives the base look and a warning. */
export function lookFor(choice: ThemeChoice, capabilities: Capabilities, surface: Surface): ChosenLook {
  const base = (problem: string | null = choice.project.problem ?? null): ChosenLook => ({
    look: baseLook(capabilities),
    warning: problem && `${problem} Using the base look.`,
  });
  const loudness = LOUDNESSES.find((level) => level === choice.loudness.value);
  if (!loudness) return base(`the loudness ${quoted(choice.loudness.value)} is not one of ${LOUDNESSES.join(", ")}.`);
  if (choice.project.problem && choice.theme.source === "default") return base();
  if (loudness === "quiet" || meansBaseLook(choice.theme.value)) return base();
  try {
    const { theme } = findTheme(choice.theme.value, choice.project.folder, choice.env);
    if (capabilities.depth === "none" || !capabilities.unicode) return base();
    const eggs = loudness === "loud" && (choice.eggs ?? theme.eggsDefault);
    const look = themedLook(theme, capabilities, { surface, motion: loudness === "loud", eggs });
    return { look, warning: choice.project.problem ?? null };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const named = choice.theme.source === "project config" && !(error instanceof FileProblem);
    return base(named ? `${choice.project.folder}/config.json: "theme": ${error.message}` : error.message);
  }
}

function firstOf(
  flag: string | undefined,
  variable: string | undefined,
  configured: string | undefined,
  usual: string,
): Setting {
  if (flag) return { value: flag, source: "flag" };
  if (variable) return { value: variable, source: "environment" };
  return configured ? { value: configured, source: "project config" } : { value: usual, source: "default" };
}
