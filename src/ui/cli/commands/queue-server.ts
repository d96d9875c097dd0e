import { type Command, defineCommand } from "../command.ts";
import { serveQueue } from "../../../actions/queue/server.ts";

export const command: Command = defineCommand({
  usage: "",
  operands: [0, 0],
  options: {},
  examples: [],
  async run() {
    await serveQueue();
    return 0;
  },
});
