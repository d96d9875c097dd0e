import type { Flags, Options } from "./command.ts";
import { chooseTheme } from "../../store/config/theme-choice.ts";
import { chooseLook } from "../theme/choose-look.ts";
import { MissingSeats } from "../../actions/fleet/missing-seats.ts";
import type { Board } from "../../monitor/board.ts";
import type { Overview } from "../../monitor/entry.ts";
import { BoardMonitor } from "../../monitor/board-monitor.ts";
import { AlarmAnnouncer } from "../../actions/announce-alarms.ts";
import { Notifier } from "../../recorder/notify/notifier.ts";
import { currentFolder } from "../../base/os/paths.ts";
import { print, printProblem } from "../../base/os/stdio.ts";
import { detectCapabilities } from "../../base/text/capabilities.ts";
import { LOUDNESSES } from "../../store/config/project-config.ts";
import type { WatcherOptions } from "../watch/watcher.ts";
import { printedList } from "../watch/printed-table.ts";
import { runLooks } from "../watch/run-looks.ts";
import { tableWidth } from "./overview.ts";

/** For each machine: the rows of its past runs, and some to spare for when a few are pruned. */
const PAST_RUNS_READ = 20;

/** The flags that `watch` and `board` share. */
export const SHOW_OPTIONS = {
  once: { help: "Print the table and exit, as happens when the output is not a terminal" },
  roster: { value: "FILE", help: "Show the missing seats of this roster instead of the default one" },
  theme: { value: "NAME|FILE", help: "Draw in this theme" },
  loudness: {
    value: "LEVEL",
    help: "loud, balanced (no motion, no eggs) or quiet (the base look)",
    choices: LOUDNESSES,
  },
  "no-eggs": { help: "Leave out the theme's easter eggs" },
  ascii: { help: "Draw with ASCII marks only, in the base look" },
} as const satisfies Options;

export type ShowOptions = Flags<typeof SHOW_OPTIONS> & Pick<WatcherOptions, "places" | "open" | "notices">;

/** Shows runs in the full-screen app where a terminal can hold one, and otherwise as a printed table. */
export async function showRuns(monitor: BoardMonitor, options: ShowOptions): Promise<number> {
  const { once, ascii, theme, loudness, places, open } = options;
  const env = Deno.env.toObject();
  const detected = detectCapabilities(env, Deno.stdout.isTerminal());
  const choice = chooseTheme(currentFolder(), env, { theme, loudness, noEggs: options["no-eggs"] });
  const { look, warning } = chooseLook(choice, { ...detected, unicode: detected.unicode && !ascii }, "watcher");
  const notifier = new Notifier();
  const alarms = new AlarmAnnouncer(notifier);
  const notices = [warning, notifier.problem, ...options.notices ?? []].filter((notice) => notice !== null);
  // Said before the alternate screen, so that they are still there after it.
  for (const notice of notices) await printProblem(notice);
  const machines = monitor.machines.filter(({ name }) => name !== null);
  const context = { look, runLook: runLooks(look, env), home: env.HOME ?? null };
  if (!once && detected.isTerminal && env.TERM !== "dumb") {
    const { runWatcher } = await import("../watch/watcher.ts");
    const onPoll = ({ current }: Overview): void => void alarms.announce(current, monitor.machines);
    return await runWatcher(monitor.fold({ newest: PAST_RUNS_READ }), {
      ...context,
      places,
      machines,
      open,
      notices,
      onPoll,
    });
  }
  const overview = await monitor.once().then(() => monitor.compareFiles());
  await alarms.announceCrashes(overview.current);
  await Promise.all([monitor.close(), notifier.settle()]);
  await print(printedList(overview, places, { ...context, width: tableWidth(), now: Date.now() }, machines));
  return 0;
}

export function showBoard(board: Board, options: Omit<ShowOptions, "places" | "open" | "notices">): Promise<number> {
  const places = board.configs.map(({ name }) => name);
  const monitor = new BoardMonitor(board.machines(), [new MissingSeats(options.roster, board), ...board.supplements()]);
  return showRuns(monitor, { ...options, places, notices: board.exists ? [] : [board.howToWrite] });
}
