import { type Command, defineCommand } from "../command.ts";
import { runChecks } from "../doctor/run-checks.ts";
import { formatFindings, formatSummary } from "../doctor/finding.ts";
import { currentFolder } from "../../../base/os/paths.ts";
import { print } from "../../../base/os/stdio.ts";
import { baseContext } from "../../pane/choose-context.ts";

export const command: Command = defineCommand({
  usage: "[--board FILE]",
  operands: [0, 0],
  options: { board: { value: "FILE", help: "Check this board file instead of the default one" } },
  details: "Exits with 1 if something is broken. An agent that is not installed is not a failure.",
  examples: ["agent-stream doctor"],
  async run({ flags }) {
    const env = Deno.env.toObject();
    const { look } = baseContext(env, Deno.stdout.isTerminal(), null);
    let failures = 0;
    for await (const [title, findings] of runChecks({ cwd: currentFolder(), env, boardFile: flags.board })) {
      failures += findings.filter(({ level }) => level === "failure").length;
      await print(formatFindings(title, findings, look));
    }
    await print(formatSummary(failures, look));
    return failures === 0 ? 0 : 1;
  },
});
