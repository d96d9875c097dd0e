import type { Flags } from "./command.ts";
import { PERMISSIONS } from "../../model/state/requests.ts";
import { AGENT_NAMES, FORMATS } from "../../agents/registry.ts";
import { TASK_OPTIONS } from "./task.ts";
import { ACP_OPTIONS, acpOptionsFrom, LAUNCH_OPTIONS, limitsFrom } from "./launch-options.ts";
import type { RunSpec } from "../../model/run-spec.ts";
import { findEnclosingAgent } from "../../recorder/interactive/enclosing-agent.ts";
import { choiceFlag } from "./values.ts";

/** The options of `run`, most of which `queue add` shares. */
export const RUN_OPTIONS = {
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
} as const;

/** All that the flags ask of a run, but for its task. */
export function specFrom(flags: Flags<typeof RUN_OPTIONS>, worker: string[]): RunSpec {
  const { agent, format, model, cwd, project, label, id, dir, name, worktree } = flags;
  const parent = flags.parent ??
    (Deno.env.get("AGENT_STREAM_PARENT") ? undefined : findEnclosingAgent() ?? undefined);
  return {
    ...{ agent, format, model, cwd, project, label, id, dir, name, parent, worktree },
    command: worker,
    base: flags.base,
    setup: flags.setup,
    interactive: flags.interactive,
    agentArgs: flags["agent-arg"],
    permission: choiceFlag("permission", flags.permission, PERMISSIONS),
    ...limitsFrom(flags),
    ...acpOptionsFrom(flags),
  };
}
