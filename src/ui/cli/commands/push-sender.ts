import { type Command, defineCommand } from "../command.ts";
import { sendPushes } from "../../../actions/push/sender.ts";

export const command: Command = defineCommand({
  usage: "",
  operands: [0, 0],
  options: {},
  examples: [],
  async run() {
    await sendPushes();
    return 0;
  },
});
