import { PERMISSIONS } from "../../../model/state/requests.ts";
import { type Command, defineCommand } from "../command.ts";
import {
  asArguments,
  launch,
  LAUNCH_OPTIONS,
  limitsFrom,
  printStarted,
  refuseCheckWhenDetached,
} from "../launch-options.ts";
import { BOARD_OPTION, boardFor, openRun } from "../run-operand.ts";
import { TASK_OPTIONS, taskFrom } from "../task.ts";
import { choiceFlag } from "../values.ts";
import { planContinuation } from "../../../actions/control/resume.ts";
import { UserError } from "../../../base/os/errors.ts";
import { printProblem } from "../../../base/os/stdio.ts";
import { sendRemotely } from "../../../actions/control/start-remote.ts";

export const command: Command = defineCommand({
  summary: "Continue a run's conversation, as a new run with the same name",
  usage: "RUN TEXT",
  operands: [1, Infinity],
  options: {
    ...TASK_OPTIONS,
    permission: { value: "POLICY", help: "Change the permission policy", choices: PERMISSIONS },
    ...LAUNCH_OPTIONS,
    ...BOARD_OPTION,
  },
  details: "The agent, folder, worktree, model, permission policy and --agent-arg arguments carry over; limits and " +
    "--notify do not. Refuses while the run is open. On another machine the new run is always detached.",
  examples: ['agent-stream send review "now fix what you found"', 'agent-stream send --detach review "add a test"'],
  async run({ flags, operands: [wanted, ...words] }) {
    const task = await taskFrom(flags, words);
    if (!task?.trim()) throw new UserError('send needs something to say, as in: agent-stream send review "now fix it"');
    const limits = limitsFrom(flags);
    const permission = choiceFlag("permission", flags.permission, PERMISSIONS);
    await using run = await openRun(wanted!, flags.board);
    refuseCheckWhenDetached(flags, Boolean(flags.detach || run.machine.remote));
    if (run.machine.remote) {
      const passedOn = asArguments(flags, "board", "task", "task-file");
      return await printStarted(await sendRemotely(await boardFor(flags.board), run, task, passedOn));
    }
    const { options, dropsCommand } = await planContinuation(await run.look(), task);
    if (dropsCommand) {
      await printProblem(
        `the old run had a command of its own, but this one uses the default command of ${options.agent}, without ` +
          "those flags. Flags given to run with --agent-arg do carry over.",
      );
    }
    return await launch({ ...options, ...limits, permission: permission ?? options.permission }, flags);
  },
});
