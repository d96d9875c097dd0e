import blueprint from "../../../themes/blueprint.json" with { type: "json" };
import bottling from "../../../themes/bottling.json" with { type: "json" };
import observatory from "../../../themes/observatory.json" with { type: "json" };
import radio from "../../../themes/radio.json" with { type: "json" };
import space from "../../../themes/space.json" with { type: "json" };
import { asObject } from "../../base/json/narrow.ts";
import { didYouMean, quoted, UserError } from "../../base/os/errors.ts";
import { listFolder } from "../../base/os/files.ts";
import { resolve } from "../../base/os/paths.ts";
import type { Env } from "../../base/text/capabilities.ts";
import { parseTheme, type Theme } from "./parse-theme.ts";
import { configFolder, expandHome } from "../../store/config/folders.ts";
import { FileProblem, readUserJson } from "../../base/user-files/read.ts";

export const BUILT_IN_THEMES: ReadonlyMap<string, unknown> = new Map(
  Object.entries({ space, observatory, blueprint, radio, bottling }),
);

export interface FoundTheme {
  theme: Theme;
  /** Null for a built-in theme. */
  path: string | null;
}

/** Whether a theme's name asks for no theme at all. */
export function meansBaseLook(wanted: string): boolean {
  return wanted === "plain" || wanted === "base";
}

export function isThemePath(wanted: string): boolean {
  return wanted.includes("/") || wanted.endsWith(".json");
}

/** The folders searched for `NAME.json`, in order. The built-in themes come after them. */
function themeFolders(projectFolder: string | null, env: Env): string[] {
  const chosen = (env.AGENT_STREAM_THEMES ?? "").split(":").filter(Boolean).map((folder) =>
    resolve(expandHome(folder, env))
  );
  const usual = [
    ...env.XDG_CONFIG_HOME ? [`${configFolder(env)}/themes`] : [],
    ...env.HOME ? [`${env.HOME}/.config/agent-stream/themes`] : [],
  ];
  return [...new Set([...projectFolder === null ? [] : [projectFolder], ...chosen, ...usual])];
}

/** The theme meant by a name, a path or `project`. Throws a `UserError` when it is missing or invalid. */
export function findTheme(wanted: string, projectFolder: string | null, env: Env): FoundTheme {
  const own = projectFolder === null ? null : `${projectFolder}/theme.json`;
  if (wanted === "project" || isThemePath(wanted)) {
    const path = wanted === "project" ? own : resolve(expandHome(wanted, env));
    if (path === null) throw new UserError('the theme "project" needs a git project with an .agent-stream/theme.json.');
    const found = load(path);
    if (!found) throw new FileProblem(path, "there is no such theme file.");
    return found;
  }
  for (const folder of themeFolders(projectFolder, env)) {
    const found = load(`${folder}/${wanted}.json`) ??
      (folder === projectFolder && nameIn(own!) === wanted ? load(own!) : null);
    if (found) return found;
  }
  const builtIn = BUILT_IN_THEMES.get(wanted.toLowerCase());
  if (builtIn) return { theme: parseTheme(`${wanted}.json`, builtIn), path: null };
  const hint = didYouMean(wanted, themeNames(projectFolder, env));
  throw new UserError(`there is no theme called ${quoted(wanted)}.${hint} \`agent-stream themes\` lists them.`);
}

/** Every name that `findTheme` would look further into, in search order. */
export function themeNames(projectFolder: string | null, env: Env): string[] {
  const names = themeFolders(projectFolder, env).flatMap((folder) =>
    listFolder(folder).map(({ name }) => name).filter((name) => name.endsWith(".json")).sort().flatMap((file) => {
      if (folder !== projectFolder) return file.slice(0, -".json".length);
      return file === "config.json" ? [] : file === "theme.json" ? "project" : file.slice(0, -".json".length);
    })
  );
  return [...new Set([...names, ...BUILT_IN_THEMES.keys()])];
}

function load(path: string): FoundTheme | null {
  const value = readUserJson(path);
  return value === undefined ? null : { theme: parseTheme(path, value), path };
}

/** Reads a theme file's name, or nothing if it is invalid, so that it cannot block a theme with another name. */
function nameIn(path: string): unknown {
  try {
    return asObject(readUserJson(path)).name;
  } catch {
    return undefined;
  }
}
