import { type Command, defineCommand } from "../command.ts";
import { replay } from "../../../agents/demo/replay.ts";
import { print } from "../../../base/os/stdio.ts";

export const command: Command = defineCommand({
  summary: "Print the demo's recorded events at a watchable pace",
  usage: "",
  operands: [0, 0],
  options: {},
  examples: ["agent-stream demo-worker | agent-stream render | agent-stream present"],
  async run() {
    for await (const line of replay()) await print(line);
    return 0;
  },
});
