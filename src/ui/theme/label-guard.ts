// A theme may rename trouble, but may not make it vanish or pass for success.
import type { StateWord } from "./theme.ts";

type Texts = Readonly<Record<string, string | undefined>>;

const CLAIMS_SUCCESS = /[✓✔☑√✅🗸]|^[\s\p{P}]*(done|success(ful)?|succeeded|ok(ay)?|passed|completed?)[\s\p{P}]*$/iu;
const READABLE = /[\p{L}\p{N}]/u;

/** The words for a run's status that a theme may give in place of the word for a health. */
const STAND_INS: { readonly [Key in StateWord]?: StateWord } = {
  working: "running",
  blocked: "waiting",
  done: "success",
  offline: "no_signal",
};

/** Whether a word for something that is no success would be taken for one, or for one of the theme's `successes`. */
export function looksLikeSuccess(word: string, ...successes: (string | undefined)[]): boolean {
  return !READABLE.test(word) || CLAIMS_SUCCESS.test(word) ||
    successes.some((success) => success?.toLowerCase() === word.toLowerCase());
}

/** A theme's state words, less those that would leave a state blank or call it a success when it is none. */
export function dropMisleadingLabels(states: Texts): Record<string, string> {
  const standIns = Object.entries(STAND_INS).map(([health, other]) => [health, states[health] ?? states[other]]);
  const all: Texts = { ...states, ...Object.fromEntries(standIns) };
  return Object.fromEntries(
    Object.entries(all).filter((entry): entry is [string, string] => {
      const [key, word] = entry;
      return Boolean(word) && (key === "done" || key === "success" || !looksLikeSuccess(word!, all.done, all.success));
    }),
  );
}
