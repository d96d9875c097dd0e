import { type Command, defineCommand } from "../command.ts";
import { BOARD_OPTION, openRun } from "../run-operand.ts";
import { peekAt } from "../../../actions/control/window.ts";
import { print } from "../../../base/os/stdio.ts";
import { inertJson } from "../../../base/text/sanitise.ts";
import { summarise } from "../../../monitor/entry.ts";

export const command: Command = defineCommand({
  usage: "RUN",
  operands: [1, 1],
  options: { ...BOARD_OPTION, json: { help: "Print {id, name, machine, health, reason, needs_person, screen}" } },
  details: "The screen comes as plain text, with no escape sequences. Nothing is typed, and the window keeps its size.",
  examples: ["agent-stream peek review", "agent-stream peek build:review --json | jq -r .screen"],
  async run({ flags, operands: [wanted] }) {
    await using run = await openRun(wanted!, flags.board);
    const entry = await run.look();
    const screen = await peekAt(entry);
    await print(`${flags.json ? inertJson({ ...summarise(entry), screen }) : screen}\n`);
    return 0;
  },
});
