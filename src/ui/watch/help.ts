import { ASSURANCE_MEANINGS } from "../cards/assurance-style.ts";
import { type Health, HEALTHS } from "../../model/health/health.ts";
import { healthStyle } from "../cards/health-style.ts";
import { padEnd, wrap } from "../../base/text/width.ts";
import type { Look } from "../theme/look.ts";
import type { Hint } from "./screen-rows.ts";
import { wrapIndented } from "../cards/layout.ts";

const TERM_WIDTH = 16;
const PANEL_WIDTH = 66;

const KEYS: Record<string, Hint[]> = {
  "Everywhere": [
    ["j k, wheel", "down, up; the arrows too"],
    ["space, PgUp", "a page down, up; Ctrl-D and Ctrl-U go half"],
    ["g G", "first, last"],
    ["e", "explain the run's health"],
    ["d", "show what the run changed in its worktree"],
    ["A", "answer the run's request, after showing it"],
    ["S", "send an interactive agent its next prompt"],
    ["P", "peek at its screen, live"],
    ["T", "attach to its terminal; Ctrl-B d comes back"],
    ["X", "stop the run, after asking"],
    ["M, R", "merge its work, or discard it, after asking"],
    ["q, Ctrl-C", "quit; the runs carry on"],
  ],
  "In the list": [
    ["enter, l", "open the run"],
    ["/", "filter by name, health, project, agent or task"],
    ["a", "show all past runs, or the latest"],
    ["s, tab", "on a board: by machine, or by urgency"],
    ["r", "refresh now"],
    ["esc", "clear the filter, or quit"],
  ],
  "In a run": [
    ["/", "search"],
    ["G", "go to the end and follow it"],
    ["p", "show or hide the plan"],
    ["m", "markdown on or off"],
    ["esc, h", "back to the list"],
  ],
  "In a diff": [
    ["n p", "next, previous file"],
    ["< >", "sideways; the arrows too"],
    ["r", "read it again"],
  ],
};

const MEANINGS: Record<Health, string> = {
  blocked: "waits for a permission or an answer",
  crashed: "its recorder died before it ended",
  stalled: "alive, but no output and no activity",
  offline: "its machine does not answer",
  failed: "ended with an error",
  unconfirmed: "exited without saying it had finished",
  unknown: "no evidence either way",
  working: "printing or computing",
  limited: "waiting for a usage limit to reset",
  queued: "waiting for its turn in the queue",
  idle: "finished its turn",
  cancelled: "stopped before it finished",
  done: "finished well",
};

/** The keys and the healths, side by side where there is room. */
export function helpRows(look: Look, width: number): string[] {
  const { title, accent } = look.paint;
  const defined = (term: string, meaning: string): string[] =>
    width < 36
      ? [` ${term}`, ...wrapIndented(meaning, 3, Math.max(1, width - 3))]
      : wrap(meaning, width - TERM_WIDTH).map((line, at) => padEnd(at === 0 ? ` ${term}` : "", TERM_WIDTH) + line);
  const keys = Object.entries(KEYS).flatMap(([place, list]) => [
    title(place),
    ...list.flatMap(([key, meaning]) => defined(accent(key), meaning)),
    "",
  ]);
  const healths = [
    title("Health"),
    ...HEALTHS.flatMap((health) => {
      const { mark, word, plain, paint } = healthStyle(health, look);
      return defined(paint(`${mark} ${plain}`), word === plain ? MEANINGS[health] : `${word}: ${MEANINGS[health]}`);
    }),
    ...(["checked", "stale", "doubted"] as const).flatMap((assurance) => {
      const { mark, word, paint } = healthStyle("done", look, assurance);
      return defined(paint(`${mark} ${word}`), ASSURANCE_MEANINGS[assurance]);
    }),
  ];
  if (width < PANEL_WIDTH + (look.decor ? 70 : 54)) return [...keys, ...healths];
  return (keys.length < healths.length ? healths : keys).map((_, at) =>
    (padEnd(keys[at] ?? "", PANEL_WIDTH) + (healths[at] ?? "")).trimEnd()
  );
}
