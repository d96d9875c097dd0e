import * as v from "valibot";
import { didYouMean, quoted } from "../../base/os/errors.ts";
import { asObject } from "../../base/json/narrow.ts";
import { HEALTHS } from "../../model/health/health.ts";
import { configFolder } from "./folders.ts";
import { checkSchema, choiceSchema, FileProblem, objectSchema, readUserJson } from "../../base/user-files/read.ts";

/** Ends the name of the topic to which a push's buttons post. */
export const ANSWERS_SUFFIX = "-answers";
const MAX_TOPIC = 64;

/** An address is often a secret, so a message about one does not repeat it. */
function address(example: string): v.GenericSchema<string> {
  return v.pipe(
    v.string(),
    v.trim(),
    v.check(
      (text) => /^https?:\/\/\S+$/i.test(text) && URL.canParse(text),
      `must be a whole address, such as ${example}`,
    ),
  );
}

const ntfySettings = v.pipe(
  v.unknown(),
  v.transform((written) => typeof written === "string" ? { url: written } : written),
  objectSchema({
    url: v.pipe(
      address("https://ntfy.sh/YOUR-TOPIC"),
      v.check(
        (url) => /^[\w-]{1,64}$/.test(ntfyTopic(url)),
        `must end in a topic of up to ${MAX_TOPIC} letters, digits, - and _, as in https://ntfy.sh/YOUR-TOPIC`,
      ),
    ),
    token: v.nullish(v.pipe(v.string(), v.trim(), v.regex(/^[!-~]*$/, "must be one word, as ntfy printed it.")), ""),
    answers: v.optional(v.boolean(), false),
  }),
  v.check(
    ({ url, answers }) => !answers || ntfyTopic(url).length + ANSWERS_SUFFIX.length <= MAX_TOPIC,
    `needs a topic of at most ${MAX_TOPIC - ANSWERS_SUFFIX.length} characters to take answers.`,
  ),
);

const commandSettings = objectSchema({
  notify: v.nullish(
    v.union(
      [v.string(), v.pipe(v.array(v.string()), v.minLength(1))],
      "must be a shell command, or a list of arguments.",
    ),
    null,
  ),
  desktop: v.optional(v.boolean(), false),
});

const pushSettings = objectSchema({
  ntfy: v.nullish(ntfySettings, null),
  webhook: v.nullish(address("https://hooks.example/PATH"), null),
  /** Null means every alarm and every ending. */
  notify_on: v.nullish(v.array(choiceSchema(HEALTHS)), null),
  /** Where another machine serves the board. */
  page_url: v.nullish(address("https://laptop.example.ts.net"), null),
});

/** The user's own settings: the only file that may name a command. */
export type UserConfig = v.InferOutput<typeof commandSettings> & v.InferOutput<typeof pushSettings>;
export type NtfySettings = v.InferOutput<typeof ntfySettings>;

export function userConfigPath(): string {
  return `${configFolder()}/config.json`;
}

export function asksForNotices({ notify, desktop, ntfy, webhook, notify_on }: UserConfig): boolean {
  return Boolean(notify || desktop || ntfy || webhook) && notify_on?.length !== 0;
}

export function ntfyTopic(url: string): string {
  return URL.parse(url)?.pathname.replace(/\/+$/, "").split("/").at(-1) ?? "";
}

/** Throws a `FileProblem` for a broken file; a missing one gives the defaults. */
export function readUserConfig(path: string = userConfigPath()): UserConfig {
  const { config, problem } = salvageUserConfig(path);
  if (problem) throw problem;
  return config;
}

/** The settings that can be used, and the first fault. One among the pushes leaves the command and the desktop on. */
export function salvageUserConfig(
  path: string = userConfigPath(),
): { config: UserConfig; problem: FileProblem | null } {
  const config = { ...v.parse(commandSettings, {}), ...v.parse(pushSettings, {}) };
  try {
    const written = readUserJson(path) ?? {};
    for (const schema of [commandSettings, pushSettings]) {
      const settings = checkSchema(path, schema, written);
      refuseSlips(path, written, settings, Object.keys(config));
      if ("ntfy" in settings && settings.ntfy) refuseSlips(path, asObject(written).ntfy, settings.ntfy, []);
      Object.assign(config, settings);
    }
    return { config, problem: null };
  } catch (error) {
    if (error instanceof FileProblem) return { config, problem: error };
    throw error;
  }
}

/** Other keys are ignored, but a slip in one of ours would mean that nobody is ever told. */
function refuseSlips(path: string, written: unknown, settings: object, otherKeys: readonly string[]): void {
  const typed = Object.keys(asObject(written));
  const unset = Object.keys(settings).filter((key) => !typed.includes(key));
  for (const key of typed.filter((key) => !Object.hasOwn(settings, key) && !otherKeys.includes(key))) {
    const hint = didYouMean(key.toLowerCase(), unset);
    if (hint) throw new FileProblem(path, `${quoted(key)} is not a setting.${hint}`);
  }
}
