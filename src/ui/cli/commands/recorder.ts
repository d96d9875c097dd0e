import { type Command, defineCommand } from "../command.ts";
import { recordDetached } from "../../../recorder/headless/detach.ts";

export const command: Command = defineCommand({
  summary: "Record the run whose options come on stdin; `run --detach` starts this",
  usage: "",
  operands: [0, 0],
  options: {},
  examples: ['agent-stream run --detach --agent claude "fix the tests"'],
  run: recordDetached,
});
