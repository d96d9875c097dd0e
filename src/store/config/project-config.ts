import * as v from "valibot";
import { gitTopLevel } from "../../base/os/git.ts";
import { checkSchema, choiceSchema, FileProblem, objectSchema, readUserJson } from "../../base/user-files/read.ts";

export const LOUDNESSES = ["loud", "balanced", "quiet"] as const;
export type Loudness = typeof LOUDNESSES[number];

const MAX_METRICS = 8;

// A project's config can come from anyone's repository, so it holds looks only and can never name a command.
const configFile = objectSchema({
  schema: v.optional(v.literal("agent-stream/project/1")),
  theme: v.optional(v.pipe(v.string(), v.trim(), v.maxLength(1000, "is too long for a name or a path."))),
  loudness: v.optional(choiceSchema(LOUDNESSES)),
  eggs: v.optional(v.boolean()),
  metrics: v.optional(v.pipe(v.array(v.string()), v.transform((names) => names.slice(0, MAX_METRICS)))),
});

export interface ProjectConfig {
  /** The project's `.agent-stream` folder, whether or not it exists. Null outside git. */
  folder: string | null;
  theme?: string;
  loudness?: Loudness;
  eggs?: boolean;
  metrics?: string[];
  /** Why the file was ignored. */
  problem?: string;
}

/** The config of the git project that holds a folder. */
export function readProjectConfig(dir: string | null): ProjectConfig {
  const top = dir === null ? null : gitTopLevel(dir);
  if (top === null) return { folder: null };
  const folder = `${top}/.agent-stream`;
  const path = `${folder}/config.json`;
  try {
    const value = readUserJson(path);
    return value === undefined ? { folder } : { ...checkSchema(path, configFile, value), folder };
  } catch (error) {
    if (error instanceof FileProblem) return { folder, problem: error.message };
    throw error;
  }
}
