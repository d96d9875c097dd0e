import { type Command, defineCommand } from "../command.ts";
import { BOARD_OPTION, openRun } from "../run-operand.ts";
import { attachToRun } from "../../../actions/control/window.ts";

export const command: Command = defineCommand({
  usage: "RUN",
  operands: [1, 1],
  options: BOARD_OPTION,
  details: "Leave with tmux's detach key, Ctrl-B and then d; the agent carries on. Inside the same tmux server, it " +
    "switches to the window. On another machine, it goes through ssh.",
  examples: ["agent-stream attach review", "agent-stream attach build:review"],
  async run({ flags, operands: [wanted] }) {
    await using run = await openRun(wanted!, flags.board);
    return await attachToRun(await run.look());
  },
});
