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
import { quoted, UserError } from "../../../base/os/errors.ts";
import { truncateLine } from "../../../base/text/sanitise.ts";
import { printProblem } from "../../../base/os/stdio.ts";
import { sendRemotely } from "../../../actions/control/start-remote.ts";
import { isInteractive } from "../../../model/state/run-state.ts";

export const command: Command = defineCommand({
  usage: "RUN TEXT",
  operands: [1, Infinity],
  options: {
    ...TASK_OPTIONS,
    permission: { value: "POLICY", help: "Change the permission policy", choices: PERMISSIONS },
    once: { value: "KEY", help: "For an interactive agent: a repeat with the same key gives no second prompt" },
    ...LAUNCH_OPTIONS,
    ...BOARD_OPTION,
  },
  details: [
    "An interactive agent gets the prompt once its turn is over, and send returns when it has taken it; --timeout " +
    "limits that wait. For one that is blocked or unknown, nothing is typed and the status is 1.",
    "A headless run must have ended, and goes on as a new run with the same name. The agent, folder, worktree, model, " +
    "permission policy, check, --fail-on and --agent-arg arguments carry over; limits and --notify do not. On another machine the new " +
    "run is always detached.",
  ].join("\n"),
  examples: ['agent-stream send review "now fix what you found"', 'agent-stream send --detach review "add a test"'],
  async run({ flags, operands: [wanted, ...words] }) {
    const task = await taskFrom(flags, words);
    if (!task?.trim()) throw new UserError('send needs something to say, as in: agent-stream send review "now fix it"');
    if (flags.once !== undefined && !/^[\w-]{1,64}$/.test(flags.once)) {
      throw new UserError(`--once takes up to 64 letters, digits, _ and -, so not ${quoted(flags.once)}.`);
    }
    const limits = limitsFrom(flags);
    const permission = choiceFlag("permission", flags.permission, PERMISSIONS);
    await using run = await openRun(wanted!, flags.board);
    const entry = await run.look();
    if (isInteractive(entry.state)) {
      const stray = Object.keys(flags).find((flag) =>
        !["task", "task-file", "board", "detach", "timeout", "once"].includes(flag)
      );
      if (stray) {
        throw new UserError(`--${stray} is for a headless run, and this one is interactive. Nothing was sent.`);
      }
      const { sendPrompt } = await import("../../../actions/control/prompt.ts");
      const warning = await sendPrompt(run, task, { timeoutMs: limits.timeoutMs, once: flags.once });
      return await printStarted({ machine: run.machine.name ?? undefined, id: truncateLine(entry.id!, 300), warning });
    }
    if (flags.once !== undefined && entry.state) {
      throw new UserError("--once is for an interactive agent, and this run is headless. Nothing was sent.");
    }
    refuseCheckWhenDetached(flags, Boolean(flags.detach || run.machine.remote));
    if (run.machine.remote) {
      const passedOn = asArguments(flags, "board", "task", "task-file");
      return await printStarted(await sendRemotely(await boardFor(flags.board), run, task, passedOn));
    }
    const { options, dropsCommand } = await planContinuation(entry, task);
    if (dropsCommand) {
      await printProblem(
        `the old run had a command of its own, but this one uses the default command of ${options.agent}, without ` +
          "those flags. Flags given to run with --agent-arg do carry over.",
      );
    }
    return await launch({
      ...options,
      ...limits,
      verify: limits.verify ?? options.verify,
      failOn: limits.failOn ?? options.failOn,
      permission: permission ?? options.permission,
    }, flags);
  },
});
