import type { Answer } from "../agents/dialogue.ts";
import { type Command, defineCommand } from "../cli/command.ts";
import { BOARD_OPTION } from "../cli/machine-operand.ts";
import { openRun } from "../cli/run-operand.ts";
import { answerRun } from "../control/answer.ts";
import { refuseInsideRun } from "../control/guards.ts";
import { UserError } from "../system/errors.ts";
import { print } from "../system/stdio.ts";

export const command: Command = defineCommand({
  summary: "Answer a blocked run's request or question",
  usage: "RUN allow|deny|TEXT",
  operands: [1, Infinity],
  options: {
    request: { value: "ID", help: "Answer this request or none (default: the oldest that is open now)" },
    message: { value: "TEXT", help: "With deny: tell the agent why, or what to do instead" },
    text: { value: "TEXT", help: 'The answer to a question, even if it is "allow" or "deny"' },
    ...BOARD_OPTION,
  },
  details: "Refuses to work from inside a run, so that an agent does not approve for a person by accident.",
  examples: [
    "agent-stream answer review allow",
    'agent-stream answer build:review --request r2 deny --message "use the staging database"',
  ],
  async run({ flags, operands: [wanted, ...words] }) {
    refuseInsideRun();
    const answer = answerFrom(words.join(" "), flags);
    await using run = await openRun(wanted!, flags.board);
    const target = flags.request === undefined ? { openAtMs: performance.timeOrigin } : { id: flags.request };
    await print(`${await answerRun(await run.look(), answer, target)}\n`);
    return 0;
  },
});

function answerFrom(said: string, { text, message }: { text?: string; message?: string }): Answer {
  if (text === undefined && said === "allow") return { how: "allow", message };
  if (text === undefined && said === "deny") return { how: "deny", message: message ?? null };
  if ((text ?? said).trim() === "" || (text !== undefined && said !== "")) {
    throw new UserError(
      "answer needs exactly one of allow, deny or a text. Usage: agent-stream answer RUN allow|deny|TEXT",
    );
  }
  return { how: "reply", text: text ?? said };
}
