import { asArguments, launch, printStarted, refuseCheckWhenDetached } from "../launch-options.ts";
import { type Command, defineCommand } from "../command.ts";
import { taskFrom } from "../task.ts";
import type { RunSpec } from "../../../model/run-spec.ts";
import { RUN_OPTIONS, specFrom } from "../run-options.ts";

export const command: Command = defineCommand({
  usage: "[TASK] [-- COMMAND...]",
  operands: [0, Infinity],
  takesWorker: true,
  options: RUN_OPTIONS,
  details: "A command after -- replaces the agent's default one and runs exactly as given. Ctrl-C stops the agent " +
    "and everything it started; a second Ctrl-C does not wait. Exits with the worker's status.",
  examples: [
    'agent-stream run --agent claude "fix the tests"',
    'agent-stream run --detach --name review --permission ask --agent claude "review this branch"',
    "agent-stream run --interactive --name review --worktree --agent codex",
    "agent-stream run --format text -- make test",
    "agent-stream run --agent demo",
  ],
  async run({ flags, operands, worker }) {
    const interactive = flags.interactive ? await import("../run-interactive.ts") : null;
    interactive?.refuseHeadlessFlags(flags);
    refuseCheckWhenDetached(flags, Boolean(flags.detach || flags.on));
    const options: RunSpec = { ...specFrom(flags, worker), task: await taskFrom(flags, operands) };
    if (flags.on === undefined) {
      return await (interactive?.launchInteractive(options, Boolean(flags.detach)) ?? launch(options, flags));
    }
    const { startOnMachine } = await import("../../../actions/control/start-remote.ts");
    const passedOn = asArguments(flags, "on", "board", "task", "task-file", "cwd", "id", "dir");
    const started = await startOnMachine(flags.on, flags.board, options, passedOn);
    await printStarted(started);
    if (flags.detach || !interactive?.hasTerminal()) return 0;
    return await interactive.visitWindow(`${started.machine}:${options.dir ?? started.id}`, flags.board);
  },
});
