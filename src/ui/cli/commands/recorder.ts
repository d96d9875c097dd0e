import { type Command, defineCommand } from "../command.ts";
import { recordDetached } from "../../../recorder/headless/detach.ts";

export const command: Command = defineCommand({
  usage: "",
  operands: [0, 0],
  options: {},
  examples: [],
  run: () => recordDetached(),
});
