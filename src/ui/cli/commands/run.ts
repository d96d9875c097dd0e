import { PERMISSIONS } from "../../../model/state/requests.ts";
import { AGENT_NAMES, FORMATS } from "../../../agents/registry.ts";
import {
  ACP_OPTIONS,
  acpOptionsFrom,
  asArguments,
  launch,
  LAUNCH_OPTIONS,
  limitsFrom,
  printStarted,
  refuseCheckWhenDetached,
} from "../launch-options.ts";
import { type Command, defineCommand } from "../command.ts";
import { TASK_OPTIONS, taskFrom } from "../task.ts";
import { choiceFlag } from "../values.ts";
import { findEnclosingAgent } from "../../../recorder/interactive/enclosing-agent.ts";
import type { RunSpec } from "../../../model/run-spec.ts";

export const command: Command = defineCommand({
  summary: "Run an agent, show what it does and keep a record",
  usage: "[TASK] [-- COMMAND...]",
  operands: [0, Infinity],
  takesWorker: true,
  options: {
    agent: { value: "NAME", help: `One of ${AGENT_NAMES.join(", ")}`, choices: AGENT_NAMES },
    interactive: { help: "Start the agent's own full-screen mode in a tmux window, and go there" },
    format: { value: "FORMAT", help: "How to read the worker's output, when not the agent's way", choices: FORMATS },
    ...TASK_OPTIONS,
    model: { value: "NAME", help: "The model to ask for" },
    "agent-arg": { value: "ARG", help: "Add one argument to the agent's command; may be repeated", repeats: true },
    permission: {
      value: "POLICY",
      help: "For claude and acp: ask a person, allow or deny whatever the agent asks to do",
      choices: PERMISSIONS,
    },
    name: { value: "NAME", help: "A handle for other commands, unique among open runs" },
    cwd: { value: "DIR", help: "Where the worker runs" },
    worktree: { help: "Run in a new git worktree, on a branch of its own" },
    base: { value: "REF", help: "The branch, tag or commit that the worktree starts from (default: HEAD)" },
    setup: { value: "COMMAND", help: "Run this with sh in the run's folder before the agent starts" },
    on: { value: "MACHINE", help: "Start the run, detached, on a machine of the board; --cwd is then a folder there" },
    board: { value: "FILE", help: "The board file for --on" },
    ...LAUNCH_OPTIONS,
    project: { value: "NAME", help: "The project's name (default: that of the git top level)" },
    label: { value: "TEXT", help: "A short description (default: the task's first line)" },
    id: { value: "ID", help: "The run's id (default: the time and eight random digits)" },
    dir: { value: "DIR", help: "The record's folder (default: ~/.agent-stream/runs/ID)" },
    parent: { value: "DIR", help: "The record of the run that started this one" },
    ...ACP_OPTIONS,
  },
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
    const { agent, format, model, cwd, project, label, id, dir, name, worktree } = flags;
    const parent = flags.parent ??
      (Deno.env.get("AGENT_STREAM_PARENT") ? undefined : findEnclosingAgent() ?? undefined);
    const options: RunSpec = {
      ...{ agent, format, model, cwd, project, label, id, dir, name, parent, worktree },
      task: await taskFrom(flags, operands),
      command: worker,
      base: flags.base,
      setup: flags.setup,
      interactive: flags.interactive,
      agentArgs: flags["agent-arg"],
      permission: choiceFlag("permission", flags.permission, PERMISSIONS),
      ...limitsFrom(flags),
      ...acpOptionsFrom(flags),
    };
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
