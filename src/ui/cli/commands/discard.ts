import { discardRun } from "../../../actions/work/discard.ts";
import { print, printProblem } from "../../../base/os/stdio.ts";
import { inertJson } from "../../../base/text/sanitise.ts";
import { describeDiscard, describeMergeProgress } from "../../cards/merge-results.ts";
import { type Command, defineCommand } from "../command.ts";
import { BOARD_OPTION, forEachRun } from "../run-operand.ts";

export const command: Command = defineCommand({
  usage: "RUN...",
  operands: [1, Infinity],
  options: { json: { help: "Print one JSON object for each run" }, ...BOARD_OPTION },
  details: "All of the work, committed or not, is kept under refs/agent-stream/discarded/. Files that git ignores " +
    "go with the worktree. The record stays.",
  examples: ["agent-stream discard parser build:docs"],
  run: ({ flags, operands }) =>
    forEachRun(
      operands,
      flags.board,
      async (run) =>
        discardRun(await run.look(), {
          onProgress(progress) {
            if (progress.kind === "recovered" || operands.length === 1) {
              printProblem(describeMergeProgress(progress)).catch(() => {});
            }
          },
        }),
      (label, result) => print(`${flags.json ? inertJson(result) : `${label} ${describeDiscard(result)}`}\n`),
    ),
});
