import { type Command, defineCommand } from "../command.ts";
import { replay } from "../../../agents/demo/replay.ts";
import { printExact } from "../../../base/os/stdio.ts";

export const command: Command = defineCommand({
  usage: "",
  operands: [0, 0],
  options: {},
  examples: [],
  async run() {
    for await (const line of replay()) await printExact(line);
    return 0;
  },
});
