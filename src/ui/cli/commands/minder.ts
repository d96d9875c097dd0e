import { type Command, defineCommand } from "../command.ts";
import { runSidecar } from "../../../recorder/interactive/sidecar.ts";

export const command: Command = defineCommand({
  usage: "RECORD",
  operands: [1, 1],
  options: {},
  examples: [],
  async run({ operands: [dir] }) {
    await runSidecar(dir!);
    return 0;
  },
});
