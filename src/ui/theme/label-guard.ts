// A theme may rename trouble, but may not make it vanish or pass for success.

const CLAIMS_SUCCESS = /[✓✔☑√✅🗸]|^[\s\p{P}]*(done|success(ful)?|succeeded|ok(ay)?|passed|completed?)[\s\p{P}]*$/iu;
const READABLE = /[\p{L}\p{N}]/u;

/** The keys that themes written before health use in place of a health's own. */
const OLDER_KEYS = {
  working: "running",
  blocked: "waiting",
  done: "success",
  unconfirmed: "exited",
  offline: "no_signal",
};

/** Whether a word for something that is no success would be taken for one, or for one of the theme's `successes`. */
export function looksLikeSuccess(word: string, ...successes: (string | undefined)[]): boolean {
  return !READABLE.test(word) || CLAIMS_SUCCESS.test(word) ||
    successes.some((success) => success?.toLowerCase() === word.toLowerCase());
}

/** Drops the state words that are blank or claim a false success, and fills the gaps from the older keys. */
export function dropMisleadingLabels(states: Record<string, string | undefined>): Record<string, string | undefined> {
  const isHonest = ([key, word]: [string, string | undefined]): boolean =>
    !!word && (key === "done" || key === "success" || !looksLikeSuccess(word, states.done, states.success));
  const kept = Object.fromEntries(Object.entries(states).filter(isHonest));
  for (const [health, older] of Object.entries(OLDER_KEYS)) {
    // `no_signal` is also a machine's own word, so it does not replace an `offline` that was dropped.
    if (kept[older] && (health !== "offline" || states.offline === undefined)) kept[health] ??= kept[older];
  }
  return kept;
}
