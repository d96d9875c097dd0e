import { chooseTheme } from "../../src/store/config/theme-choice.ts";
import { chooseLook } from "../../src/ui/theme/choose-look.ts";
import { BUILT_IN_THEMES } from "../../src/ui/theme/find-theme.ts";
import type { Surface } from "../../src/ui/theme/themed-look.ts";
import type { Dice } from "./fuzz-mutate.ts";

export const TERMINAL = { depth: "truecolor", unicode: true, isTerminal: true } as const;

const looksOn = (surface: Surface) =>
  ["plain", ...BUILT_IN_THEMES.keys()].map((theme) =>
    chooseLook(chooseTheme(null, {}, { theme }), TERMINAL, surface).look
  );
const LOOKS = { pane: looksOn("pane"), watcher: looksOn("watcher") };

/** The base look or any built-in theme, at any width. */
export function anyContext(dice: Dice, surface: "pane" | "watcher") {
  return { look: dice.pick(LOOKS[surface]), width: 40 + dice.below(81), home: "/home/dev" };
}
