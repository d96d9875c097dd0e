import type { Answer } from "../../../model/state/requests.ts";
import { type Command, defineCommand } from "../command.ts";
import { BOARD_OPTION, openRun } from "../run-operand.ts";
import { durationFlag } from "../values.ts";
import { answerRun } from "../../../actions/control/answer.ts";
import { refuseInsideRun } from "../../../actions/control/inside-run.ts";
import { UserError } from "../../../base/os/errors.ts";
import { print } from "../../../base/os/stdio.ts";
import { describeAnswer } from "../../cards/action-results.ts";

export const command: Command = defineCommand({
  usage: "RUN allow|deny|TEXT",
  operands: [1, Infinity],
  options: {
    request: { value: "ID", help: "Answer this request or none (default: the oldest that is open now)" },
    "older-than": { value: "DURATION", help: "Answer only a request that was already open this long ago" },
    message: { value: "TEXT", help: "With deny: tell the agent why, or what to do instead (not all can hear it)" },
    text: { value: "TEXT", help: 'The answer to a question, even if it is "allow" or "deny"' },
    ...BOARD_OPTION,
  },
  details: "Refuses to work from inside a run, so that an agent does not approve for a person by accident.",
  suggest: (operands) => operands.length === 1 ? ["allow", "deny"] : [],
  examples: [
    "agent-stream answer review allow",
    'agent-stream answer build:review --request r2 deny --message "use the staging database"',
  ],
  async run({ flags, operands: [wanted, ...words] }) {
    refuseInsideRun();
    const answer = answerFrom(words.join(" "), flags);
    const age = durationFlag("older-than", flags["older-than"]);
    const openAtMs = performance.timeOrigin - (age ?? 0);
    const target = flags.request === undefined
      ? { openAtMs }
      : { id: flags.request, openAtMs: age === undefined ? undefined : openAtMs };
    await using run = await openRun(wanted!, flags.board);
    await print(`${describeAnswer(await answerRun(await run.look(), answer, target))}\n`);
    return 0;
  },
});

function answerFrom(said: string, { text, message }: { text?: string; message?: string }): Answer {
  if (text === undefined && said.trim().toLowerCase() === "allow") return { how: "allow", message };
  if (text === undefined && said.trim().toLowerCase() === "deny") return { how: "deny", message: message ?? null };
  if ((text ?? said).trim() === "" || (text !== undefined && said !== "")) {
    throw new UserError(
      "answer needs exactly one of allow, deny or a text. Usage: agent-stream answer RUN allow|deny|TEXT",
    );
  }
  if (message !== undefined) throw new UserError("--message goes with allow or deny. Put it all in the answer itself.");
  return { how: "reply", text: text ?? said };
}
