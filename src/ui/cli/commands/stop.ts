import { type Command, defineCommand } from "../command.ts";
import { BOARD_OPTION, forEachRun } from "../run-operand.ts";
import { stopRun } from "../../../actions/control/stop.ts";
import { print } from "../../../base/os/stdio.ts";
import { describeStop } from "../../cards/action-results.ts";

export const command: Command = defineCommand({
  usage: "RUN...",
  operands: [1, Infinity],
  options: BOARD_OPTION,
  details:
    "Asks the agent to cancel where it can be asked, then sends TERM, then KILL, and returns when all is gone. " +
    "For a crashed run it stops what was left running.",
  examples: ["agent-stream stop review build:nightly"],
  run: ({ flags, operands }) =>
    forEachRun(
      operands,
      flags.board,
      async (run) => stopRun(await run.look({ evenIfDeleted: true })),
      (label, done) => print(`${label} ${describeStop(done)}\n`),
    ),
});
