import { diffJson, diffRun } from "../../../actions/work/diff.ts";
import { print, printExact, printProblem } from "../../../base/os/stdio.ts";
import { diffNotes, diffTotals, paintPatchLine, patchLines, statRows } from "../../cards/diff.ts";
import { type Command, defineCommand } from "../command.ts";
import { page } from "../pager.ts";
import { BOARD_OPTION, openRun } from "../run-operand.ts";
import type { WorkDiff } from "../../../model/work-diff.ts";
import { stdoutContext } from "../../pane/choose-context.ts";

export const command: Command = defineCommand({
  usage: "RUN",
  operands: [1, 1],
  options: {
    stat: { help: "List the files and count their lines, without the patch" },
    json: { help: "Print one JSON object" },
    ...BOARD_OPTION,
  },
  details: "Committed, uncommitted and new files are all compared with the commit that the worktree started from. " +
    "A terminal gets git's pager; a pipe gets an exact patch for git apply.",
  examples: [
    "agent-stream diff review",
    "agent-stream diff mini:review --stat",
    "agent-stream diff review | git apply",
  ],
  async run({ flags, operands }) {
    const diff = await readDiff(operands[0]!, flags.board, !flags.stat);
    if (flags.json) {
      await printExact(`${diffJson(diff)}\n`);
      return 0;
    }
    const isTerminal = Deno.stdout.isTerminal();
    if (!flags.stat && !isTerminal) await printExact(diff.patch ?? "");
    else {
      const { look } = stdoutContext();
      const rows = flags.stat || diff.files.length === 0
        ? [...statRows(diff, look), diffTotals(diff)]
        : patchLines(diff.patch).map((line) => paintPatchLine(line, look));
      await (isTerminal && diff.files.length > 0 ? page : print)(`${rows.join("\n")}\n`);
    }
    for (const note of diffNotes(diff)) await printProblem(note);
    return 0;
  },
});

/** Lets go of the machine before a pager opens. */
async function readDiff(wanted: string, board: string | undefined, withPatch: boolean): Promise<WorkDiff> {
  await using run = await openRun(wanted, board);
  return await diffRun(await run.look(), { withPatch });
}
