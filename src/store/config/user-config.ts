import * as v from "valibot";
import { didYouMean, quoted } from "../../base/os/errors.ts";
import { configFolder } from "./folders.ts";
import { checkSchema, FileProblem, objectSchema, readUserJson } from "../../base/user-files/read.ts";

const configFile = objectSchema({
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
  const written = readUserJson(path) ?? {};
  const config = checkSchema(path, configFile, written);
  // Other keys are ignored, but a slip in one of these would mean that nobody is ever told.
  const unset = Object.keys(config).filter((key) => !Object.hasOwn(written, key));
  for (const key of Object.keys(written).filter((key) => !Object.hasOwn(config, key))) {
    const hint = didYouMean(key.toLowerCase(), unset);
    if (hint) throw new FileProblem(path, `${quoted(key)} is not a setting.${hint}`);
  }
  return config;
}
