import { expandHome } from "./folders.ts";
import { type ProjectConfig, readProjectConfig } from "./project-config.ts";
import type { Env } from "../../base/text/capabilities.ts";
import { resolve } from "../../base/os/paths.ts";

const DEFAULT_THEME = "space";

export interface ThemeFlags {
  theme?: string;
  loudness?: string;
  noEggs?: boolean;
}

export interface ThemeSetting {
  value: string;
  source: "flag" | "environment" | "project config" | "default";
}

/** What was asked for, whatever a terminal can show of it. */
export interface ThemeChoice {
  theme: ThemeSetting;
  loudness: ThemeSetting;
  /** Null leaves it to the theme. */
  eggs: boolean | null;
  project: ProjectConfig;
  env: Env;
}

/** `dir` is where to look for a project's config, unless AGENT_STREAM_PROJECT_DIR names another place. */
export function chooseTheme(dir: string | null, env: Env, flags: ThemeFlags = {}): ThemeChoice {
  const project = readProjectConfig(
    env.AGENT_STREAM_PROJECT_DIR ? resolve(expandHome(env.AGENT_STREAM_PROJECT_DIR, env)) : dir,
  );
  const theme = firstSetting(flags.theme, env.AGENT_STREAM_THEME, project.theme, DEFAULT_THEME);
  return {
    theme: theme.value === "auto" ? { ...theme, value: DEFAULT_THEME } : theme,
    loudness: firstSetting(flags.loudness, env.AGENT_STREAM_LOUDNESS, project.loudness, "loud"),
    eggs: flags.noEggs || env.AGENT_STREAM_EGGS === "0" ? false : project.eggs ?? null,
    project,
    env,
  };
}

function firstSetting(
  flag: string | undefined,
  variable: string | undefined,
  configured: string | undefined,
  usual: string,
): ThemeSetting {
  if (flag) return { value: flag, source: "flag" };
  if (variable) return { value: variable, source: "environment" };
  return configured ? { value: configured, source: "project config" } : { value: usual, source: "default" };
}
