import { sanitise } from "../../../base/text/sanitise.ts";
import { type Command, defineCommand } from "../command.ts";
import { BOARD_OPTION, forEachRun } from "../run-operand.ts";
import { finalAnswer } from "../../../actions/control/final-answer.ts";
import { printExact } from "../../../base/os/stdio.ts";

export const command: Command = defineCommand({
  usage: "RUN...",
  operands: [1, Infinity],
  options: BOARD_OPTION,
  details: "Several answers each get a heading. On a terminal, escape sequences are left out. " +
    "Exits with 1 when a run has no answer, and says why.",
  examples: ["agent-stream read review", "agent-stream read one two three"],
  run: ({ flags, operands }) =>
    forEachRun(operands, flags.board, finalAnswer, (label, answer) => {
      const text = (Deno.stdout.isTerminal() ? sanitise(answer) : answer) + (answer.endsWith("\n") ? "" : "\n");
      return printExact(operands.length > 1 ? `==> ${label} <==\n${text}\n` : text);
    }),
});
