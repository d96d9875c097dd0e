import { type Command, defineCommand } from "../command.ts";
import { BOARD_EXAMPLE } from "../../../store/config/board-file.ts";
import { Board } from "../../../monitor/board.ts";
import { SHOW_OPTIONS, showBoard } from "../watch-options.ts";

export const command: Command = defineCommand({
  usage: "[FILE]",
  operands: [0, 1],
  options: SHOW_OPTIONS,
  details:
    `FILE names the machines; the default is ~/.config/agent-stream/board.json. One looks like: ${BOARD_EXAMPLE} ` +
    "Nothing is installed or written on them. Press ? for the keys.",
  examples: ["agent-stream board", "agent-stream board lab.json --once"],
  run: ({ flags, operands: [file] }) => showBoard(new Board(file), flags),
});
