import { AGENTS, FORMATS } from "../agents/table.ts";
import { ACP_OPTIONS, acpOptionsFrom } from "../cli/acp-options.ts";
import { type Command, defineCommand } from "../cli/command.ts";
import { TASK_OPTIONS, taskFrom } from "../cli/task.ts";
import { choiceFlag, durationFlag } from "../cli/values.ts";
import { planRun, POLICIES } from "../recorder/plan-run.ts";
import { Recorder } from "../recorder/recorder.ts";
import { succeeded } from "../state/outcome.ts";
import { runAttached } from "../viewer/attached.ts";

const AGENT_NAMES = [...AGENTS.map(({ name }) => name), "text", "demo"];

export const command: Command = defineCommand({
  summary: "Run an agent, show what it does and keep a record",
  usage: "[TASK] [-- COMMAND...]",
  operands: [0, Infinity],
  takesWorker: true,
  options: {
    agent: { value: "NAME", help: `One of ${AGENT_NAMES.join(", ")}`, choices: AGENT_NAMES },
    format: { value: "FORMAT", help: "How to read the worker's output, when not the agent's way", choices: FORMATS },
    ...TASK_OPTIONS,
    model: { value: "NAME", help: "The model to ask for" },
    "agent-arg": { value: "ARG", help: "Add one argument to the agent's command; may be repeated", repeats: true },
    cwd: { value: "DIR", help: "Where the worker runs" },
    project: { value: "NAME", help: "The project's name (default: that of the git top level)" },
    label: { value: "TEXT", help: "A short description (default: the task's first line)" },
    id: { value: "ID", help: "The run's id (default: the time and eight random digits)" },
    dir: { value: "DIR", help: "The record's folder (default: ~/.agent-stream/runs/ID)" },
    parent: { value: "DIR", help: "The record of the run that started this one" },
    "stall-after": {
      value: "DURATION",
      help: "Call the run stalled after this long with no sign of work (default: 5m)",
    },
    linger: { value: "DURATION", help: "Stop a worker that stays this long after its result (default: 10s)" },
    permission: { value: "POLICY", help: "How an ACP agent's requests are answered: allow or deny", choices: POLICIES },
    ...ACP_OPTIONS,
    check: { help: "Exit with 0 if the run really succeeded and with 1 if not, whatever the worker's status" },
  },
  details: "A command after -- replaces the agent's default one and runs exactly as given. Ctrl-C stops the agent " +
    "and everything it started; a second Ctrl-C does not wait. Exits with the worker's status.",
  examples: [
    'agent-stream run --agent claude "fix the tests"',
    "agent-stream run --format text -- make test",
    "agent-stream run --agent demo",
  ],
  async run({ flags, operands, worker }) {
    const { agent, format, model, cwd, project, label, id, dir, parent } = flags;
    const plan = planRun({
      ...{ agent, format, model, cwd, project, label, id, dir, parent },
      task: await taskFrom(flags, operands),
      command: worker,
      agentArgs: flags["agent-arg"],
      stallAfterMs: durationFlag("stall-after", flags["stall-after"]),
      lingerMs: durationFlag("linger", flags.linger),
      permission: choiceFlag("permission", flags.permission, POLICIES),
      ...acpOptionsFrom(flags),
    }, Date.now());
    const state = await runAttached(() => new Recorder(plan));
    return flags.check ? Number(!succeeded(state)) : state.outcome?.exit ?? 1;
  },
});
