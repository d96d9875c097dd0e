// When each egg fires. An egg is extra text: it hides nothing and is never recorded. A look without eggs has no texts.
import type { Activity } from "../../model/activity/activity.ts";
import type { RunState } from "../../model/state/run-state.ts";
import type { Look } from "./look.ts";
import type { Egg } from "./theme.ts";
import type { Surface } from "./themed-look.ts";
import type { RunEntry } from "../../monitor/entry.ts";

const MINUTE_MS = 60_000;
const HOUR_S = 3600;
const DAY_S = 24 * HOUR_S;

export const HYPERSPACE_KEYS = ["up", "up", "down", "down", "left", "right", "left", "right", "b", "a"];

/** The text of the first egg whose condition holds and that the theme has a text for. */
function firstEgg(look: Look, conditions: { [Id in Egg]?: boolean }): string | null {
  const texts = look.decor?.eggs ?? {};
  const id = (Object.keys(conditions) as Egg[]).find((egg) => conditions[egg] && texts[egg]);
  return id ? texts[id]! : null;
}

/** The eggs that follow a line of the stream. */
export class StreamEggs {
  readonly #look: Look;
  #errorsInARow = 0;
  #retries = 0;

  constructor(look: Look) {
    this.#look = look;
  }

  after(activity: Activity): string | null {
    switch (activity.kind) {
      case "done":
        this.#errorsInARow = 0;
        return null;
      case "error":
        return firstEgg(this.#look, { error_streak: ++this.#errorsInARow === 3 });
      case "result":
        return firstEgg(this.#look, { three_laws: /\b[1-9]\d* denied\)/.test(activity.tail) });
      case "wait":
        return firstEgg(this.#look, {
          chaotic_era: activity.reason === "retry" && ++this.#retries === 3,
          spice: activity.reason === "compacting",
        });
      default:
        return null;
    }
  }
}

export function endingEgg(state: RunState, look: Look, surface: Surface): string | null {
  if (state.status !== "ended") return null;
  const kind = state.outcome?.kind;
  const success = kind === "success";
  const { elapsed_s: elapsed, counts: { errors, tools }, todo_counts: { done, total } } = state;
  const [startDay, endDay] = [state.started_at, state.ended_at].map((time) => time && new Date(time).toDateString());
  return firstEgg(look, {
    sol: elapsed >= DAY_S,
    seldon_crisis: (kind === "failed" || kind === "error") && total > 0 && done * 2 >= total,
    bugs: success && errors >= 10,
    amaze: success && errors === 0 && total >= 5 && done === total,
    answer_42: tools === 42,
    science_it: surface === "pane" && success && errors >= 3,
    seldon_approves: success && elapsed >= HOUR_S,
    midnight: surface === "watcher" && Boolean(startDay && endDay) && startDay !== endDay,
  })?.replaceAll("{sol}", String(Math.floor(elapsed / DAY_S) + 1)) ?? null;
}

/** What the eggs of the list need to know of a run. */
export type ListedRun = Pick<RunEntry, "open" | "changed" | "clockOffset" | "state">;

export function rowEgg({ open, changed, state }: ListedRun, now: number, look: Look): string | null {
  const still = open && state !== null && changed !== null && now - changed >= 10 * MINUTE_MS;
  return firstEgg(look, { litany: still && state.status === "waiting", dark_forest: still });
}

/** `past` is the runs that are not `current`, the newest first; only its last hour is looked at. */
export function titleEgg(
  current: readonly ListedRun[],
  past: readonly ListedRun[],
  now: number,
  look: Look,
): string | null {
  const open = current.filter((run) => run.open && run.state);
  // More runs than this within an hour cannot all be ten seconds apart.
  const latest = past.slice(0, 400);
  const oldest = latest.findIndex(({ changed }) => now - (changed ?? 0) > 60 * MINUTE_MS);
  const successes = latest.slice(0, oldest < 0 ? undefined : oldest).filter(({ state }) =>
    state?.outcome?.kind === "success"
  );
  const [only] = open;
  return firstEgg(look, {
    wallfacer: open.length === 1 &&
      now - only!.clockOffset - Date.parse(only!.state!.started_at ?? "") >= 30 * MINUTE_MS,
    fist_my_bump: successes.some((run, at) => at > 0 && successes[at - 1]!.changed! - run.changed! <= 10_000),
    dead_channel: open.length === 0 && (past.length > 0 || current.some(({ state }) => state)),
  });
}
