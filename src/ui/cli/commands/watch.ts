import { type Command, defineCommand } from "../command.ts";
import { MissingSeats } from "../../../actions/fleet/missing-seats.ts";
import { LocalMachine } from "../../../monitor/local-machine.ts";
import { BoardMonitor } from "../../../monitor/board-monitor.ts";
import { isRecord, runsFolder } from "../../../store/record/layout.ts";
import { locateRun, runCandidates } from "../../../store/record/locate.ts";
import { UserError } from "../../../base/os/errors.ts";
import { isFolder } from "../../../base/os/files.ts";
import { currentFolder, resolve } from "../../../base/os/paths.ts";
import { SHOW_OPTIONS, showBoard, showRuns } from "../watch-options.ts";
import { openRun, splitMachine, withMachine } from "../run-operand.ts";

export const command: Command = defineCommand({
  usage: "[FOLDER|RUN...]",
  operands: [0, Infinity],
  options: { ...SHOW_OPTIONS, board: { value: "FILE", help: "Show the machines of this board file, as `board` does" } },
  details: "A FOLDER holds records; the default is $AGENT_STREAM_HOME/runs. A lone RUN opens at once. " +
    "Watching only reads. Press ? for the keys.",
  examples: ["agent-stream watch", "agent-stream watch last", "agent-stream watch --once"],
  async run({ flags, operands }) {
    if (flags.board !== undefined) {
      if (operands.length > 0) {
        throw new UserError(
          '--board takes its folders from the file: give each machine a "root" there, or drop --board.',
        );
      }
      const { Board } = await import("../../../monitor/board.ts");
      return showBoard(new Board(flags.board), flags);
    }
    const wanted = operands.length === 1 && /^[\w.-]+(:|$)/.test(operands[0]!) && !isFolder(operands[0]!)
      ? await withMachine(operands[0]!)
      : "";
    if (splitMachine(wanted)) {
      const run = await openRun(wanted);
      return showRuns(new BoardMonitor([run.machine]), { ...flags, places: [wanted], open: (await run.look()).key });
    }
    const roots = operands.length === 0 ? [runsFolder()] : [...new Set(operands.map(resolveRoot))];
    const open = roots.length === 1 && isRecord(roots[0]!) ? roots[0] : undefined;
    const monitor = new BoardMonitor([new LocalMachine(roots)], [new MissingSeats(flags.roster)]);
    return showRuns(monitor, { ...flags, places: roots, open });
  },
});

/** The runs folder may not exist before the first run. */
function resolveRoot(operand: string): string {
  if (runCandidates().some(({ id, name }) => operand === id || operand === name)) return locateRun(operand);
  if (!operand.startsWith("/") && currentFolder() === null) return locateRun(operand);
  const path = resolve(operand);
  return isFolder(path) || path === runsFolder() ? path : locateRun(operand);
}
