import { fold } from "../activity/clean.ts";
import { type Command, defineCommand } from "../cli/command.ts";
import { BOARD_OPTION } from "../cli/machine-operand.ts";
import { openRun } from "../cli/run-operand.ts";
import { durationFlag, healthsFlag } from "../cli/values.ts";
import { answerCommand, openRequests } from "../machines/requests.ts";
import { waitFor } from "../control/wait.ts";
import { HEALTHS } from "../health/health.ts";
import type { RunEntry } from "../machines/entry.ts";
import { entryJson } from "../machines/listing.ts";
import { detailLines } from "../state/asked.ts";
import { print } from "../system/stdio.ts";

export const command: Command = defineCommand({
  summary: "Wait until runs have ended, or one is blocked or stalled",
  usage: "RUN...",
  operands: [1, Infinity],
  options: {
    any: { help: "Return as soon as one of the runs has ended" },
    until: {
      value: "HEALTH",
      help: "Wait for exactly this health; several may be separated by commas",
      choices: HEALTHS,
    },
    timeout: { value: "DURATION", help: "Give up after this long; the runs carry on" },
    json: { help: "Print the runs as `list --json` does" },
    ...BOARD_OPTION,
  },
  details: "Exits with 0 when all are done, 1 when one ended otherwise or crashed, 3 when one is blocked or stalled, " +
    "and 124 on timeout. With --until: 0 when that health is reached, and 1 when it no longer can be.",
  examples: ["agent-stream wait one two three --timeout 30m", "agent-stream wait review --until blocked"],
  async run({ flags, operands }) {
    const options = {
      any: flags.any,
      until: healthsFlag("until", flags.until),
      timeoutMs: durationFlag("timeout", flags.timeout),
    };
    await using opened = new AsyncDisposableStack();
    const runs = await Promise.all(operands.map(async (wanted) => opened.use(await openRun(wanted, flags.board))));
    const { exit, entries } = await waitFor(runs, options);
    if (flags.json) await print(`[\n${entries.map((entry) => entryJson(entry)).join(",\n")}\n]\n`);
    else for (const [at, entry] of entries.entries()) await print(await describe(operands[at]!, entry));
    return exit;
  },
});

async function describe(label: string, entry: RunEntry): Promise<string> {
  const asked = (await openRequests(entry)).flatMap((request) => [
    ...detailLines(request).map((line) => `    ${line}`),
    `  A person can answer with: ${answerCommand(entry, request)}`,
  ]);
  return [`${fold(label, 300)} ${entry.health}: ${entry.reason}`, ...asked, ""].join("\n");
}
