import { type Command, defineCommand } from "../command.ts";
import { runSidecar } from "../../../recorder/interactive/sidecar.ts";

export const command: Command = defineCommand({
  summary: "Watch an interactive agent for what fires no hook; `hook` and `fleet up` start this",
  usage: "RECORD",
  operands: [1, 1],
  options: {},
  examples: ["agent-stream hook install"],
  async run({ operands: [dir] }) {
    await runSidecar(dir!);
    return 0;
  },
});
