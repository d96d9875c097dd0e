import { compareFiles } from "../../../monitor/tree-cache.ts";
import { inertJson } from "../../../base/text/sanitise.ts";
import { type Command, defineCommand } from "../command.ts";
import { BOARD_OPTION, openRun } from "../run-operand.ts";
import { explain } from "../../../actions/explain.ts";
import { explanationRows } from "../../cards/explanation.ts";
import { print } from "../../../base/os/stdio.ts";
import { stdoutContext } from "../../pane/choose-context.ts";

export const command: Command = defineCommand({
  usage: "RUN",
  operands: [1, 1],
  options: { ...BOARD_OPTION, json: { help: "Print {health, reason, evidence, ...} as JSON" } },
  examples: ["agent-stream explain last", "agent-stream explain last --json | jq -r .health"],
  async run({ flags, operands: [wanted] }) {
    await using run = await openRun(wanted!, flags.board);
    const [entry] = await compareFiles([await run.look()]);
    const explanation = await explain(entry!, Date.now());
    await print(`${flags.json ? inertJson(explanation) : explanationRows(explanation, stdoutContext()).join("\n")}\n`);
    return 0;
  },
});
