import { type Command, defineCommand } from "../command.ts";
import { examine } from "../doctor/examine.ts";
import { section, summary } from "../doctor/report.ts";
import { currentFolder } from "../../../base/os/paths.ts";
import { print } from "../../../base/os/stdio.ts";
import { paneContext } from "../../pane/pane-context.ts";

export const command: Command = defineCommand({
  summary: "Check the agents, the files and the board's machines, and say how to fix what is wrong",
  usage: "[--board FILE]",
  operands: [0, 0],
  options: { board: { value: "FILE", help: "Check this board file instead of the default one" } },
  details: "Exits with 1 if something is broken. An agent that is not installed is not a failure.",
  examples: ["agent-stream doctor"],
  async run({ flags }) {
    const env = Deno.env.toObject();
    const { look } = paneContext(env, Deno.stdout.isTerminal(), null);
    let failures = 0;
    for await (const [title, findings] of examine({ cwd: currentFolder(), env, boardFile: flags.board })) {
      failures += findings.filter(({ level }) => level === "failure").length;
      await print(section(title, findings, look));
    }
    await print(summary(failures, look));
    return failures === 0 ? 0 : 1;
  },
});
