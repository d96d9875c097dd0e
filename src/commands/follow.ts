import { type Command, defineCommand } from "../cli/command.ts";
import { locateRun } from "../record/locate.ts";
import { followRecord } from "../viewer/follow.ts";

export const command: Command = defineCommand({
  summary: "Show a run from its start, and keep up until it ends",
  usage: "RUN",
  operands: [1, 1],
  options: {},
  details: "Ctrl-C stops the following, never the run.",
  examples: ["agent-stream follow last"],
  run: ({ operands: [run] }) => followRecord(locateRun(run!)),
});
