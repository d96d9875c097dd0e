import { type Command, defineCommand } from "../command.ts";
import { BOARD_OPTION, openRun } from "../run-operand.ts";
import { followRun } from "../../pane/follow-run.ts";

export const command: Command = defineCommand({
  usage: "RUN",
  operands: [1, 1],
  options: BOARD_OPTION,
  details: "Ctrl-C stops the following, never the run. Exits with 1 if the run has crashed.",
  examples: ["agent-stream follow last", "agent-stream follow build:review"],
  async run({ flags, operands: [wanted] }) {
    await using run = await openRun(wanted!, flags.board);
    return await followRun(run);
  },
});
