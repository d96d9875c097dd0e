import * as v from "valibot";
import { configFolder } from "./places.ts";
import { checked, fields, readUserJson } from "./user-file.ts";

const configFile = fields({
  notify: v.nullish(
    v.union(
      [v.string(), v.pipe(v.array(v.string()), v.minLength(1))],
      "must be a shell command, or a list of arguments.",
    ),
    null,
  ),
  desktop: v.optional(v.boolean(), false),
});

/** The user's own settings: the only file that may name a command. */
export type UserConfig = v.InferOutput<typeof configFile>;

export function userConfigPath(): string {
  return `${configFolder()}/config.json`;
}

/** Throws a `FileProblem` for a broken file; a missing one gives the defaults. */
export function readUserConfig(path: string = userConfigPath()): UserConfig {
  return checked(path, configFile, readUserJson(path) ?? {});
}
