import { readSharedConfig } from "../../../actions/setup/config-files.ts";
import { Executables } from "../../../actions/setup/executables.ts";
import { setUpMachines } from "../../../actions/setup/setup.ts";
import type { SetupStep } from "../../../actions/setup/steps.ts";
import { print, printProblem, terminalSize } from "../../../base/os/stdio.ts";
import { truncateColumns } from "../../../base/text/width.ts";
import { commandsWithFiles } from "../../../monitor/advice.ts";
import { defaultBoardPath, readBoardFile } from "../../../store/config/board-file.ts";
import { describeNext, describeProgress, formatSetup, summariseSetup } from "../../cards/setup-report.ts";
import { baseContext } from "../../pane/choose-context.ts";
import { type Command, defineCommand } from "../command.ts";
import { boardFor } from "../run-operand.ts";

const CLEAR_LINE = "\r\x1b[K";
const REDRAW_MS = 100;

export const command: Command = defineCommand({
  usage: "[MACHINE...]",
  operands: [0, Infinity],
  options: {
    hooks: { help: "Also install the hooks of the agents there" },
    timer: { help: "Also install the timer that keeps the seats filled" },
    "dry-run": { help: "Only say what would change" },
    from: { value: "FOLDER", help: "Take the executables from what `deno task release` built (default: this one)" },
    board: { value: "FILE", help: "Use this board file instead of the default one" },
  },
  details: "With no MACHINE, it takes the whole board. It changes only what differs, keeps a copy of each file that " +
    "it replaces, and leaves live runs alone. Exits with 1 if any machine failed.",
  suggest: () => (readBoardFile(defaultBoardPath()) ?? []).map(({ name }) => name),
  examples: [
    "agent-stream setup --dry-run",
    "agent-stream setup --hooks --timer",
    "agent-stream setup mini --from dist/release",
  ],
  async run({ flags: { hooks, timer, "dry-run": dryRun = false, from, board: boardFile }, operands }) {
    const board = await boardFor(boardFile);
    const machines = operands.length === 0 ? board.configs : [...new Set(operands)].map((name) => board.config(name));
    const [executables, shared] = [new Executables(from), readSharedConfig()];
    if (!board.exists) await printProblem(board.howToWrite);
    if (machines.some(({ local }) => !local) && shared.untied.length > 0) {
      await printProblem(`these seats name no "machine", so they stay on this computer: ${shared.untied.join(", ")}.`);
    }

    const isLive = Deno.stdout.isTerminal() && Deno.env.get("TERM") !== "dumb";
    const { look } = baseContext(Deno.env.toObject(), Deno.stdout.isTerminal(), null);
    const results = new Map<string, SetupStep[]>();
    const busy = new Map<string, string>();
    let written = Promise.resolve();
    // A reader that has gone away must not leave half of the machines undone.
    const show = (text: string): void => {
      written = written.then(() => print(isLive ? CLEAR_LINE + text : text)).catch(() => {});
    };
    const showProgress = (): void => {
      const line = [`${results.size}/${machines.length} done`, ...busy.values()].join(` ${look.marks.separator} `);
      show(look.paint.dim(truncateColumns(line, (terminalSize()?.columns ?? 80) - 1, "...")));
    };
    const redraw = isLive ? setInterval(showProgress, REDRAW_MS) : undefined;
    try {
      await setUpMachines(board, {
        ...{ machines, executables, shared, hooks, timer, dryRun },
        onProgress: (machine, subject, sent) => busy.set(machine, describeProgress(machine, subject, sent)),
        onDone(machine, steps): void {
          busy.delete(machine);
          results.set(machine, steps);
          show(formatSetup(machine, steps, dryRun, look));
        },
      });
    } finally {
      clearInterval(redraw);
      await board.close();
    }
    show(summariseSetup(results, dryRun, look));
    if (!dryRun) show(commandsWithFiles(describeNext(results, shared.roster !== null), { boardFile: board.boardFile }));
    await written;
    return Number([...results.values()].flat().some(({ kind }) => kind === "failed"));
  },
});
