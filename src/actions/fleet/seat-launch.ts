import { flagWith } from "../../agents/agent.ts";
import { AGENT_NAMES, AGENTS, findAgent } from "../../agents/registry.ts";
import type { Seat } from "../../store/config/roster-file.ts";
import type { RunSpec } from "../../model/run-spec.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { didYouMean, quoted, UserError } from "../../base/os/errors.ts";
import { isDemo } from "../../agents/demo/demo.ts";

/** A headless seat as a fresh run. */
export function seatRunSpec(seat: Seat): RunSpec {
  const agent = findAgent(seat.agent);
  if (seat.command === null && !isDemo(seat.agent)) {
    if (!agent?.launch) throw needsCommand(seat.agent!);
    if (!seat.task?.trim()) throw new UserError('it needs a "task" or a "command".');
  }
  return {
    agent: seat.agent ?? undefined,
    format: agent || seat.command === null ? undefined : TEXT_FORMAT,
    command: seat.command ?? undefined,
    task: seat.task ?? undefined,
    name: seat.name,
    cwd: seat.cwd,
    model: seat.model ?? undefined,
    permission: seat.permission ?? undefined,
    agentArgs: seat.agent_args,
    verify: seat.verify ?? undefined,
    retries: seat.retries ?? undefined,
    // Whoever happens to run `fleet up` is not the seat's boss.
    parent: "",
    seat: true,
  };
}

/** The command of an interactive seat's window. */
export function interactiveCommand(
  { agent: name, command, task, model, agent_args }: Pick<Seat, "agent" | "command" | "task" | "model" | "agent_args">,
): string[] {
  if (command) return [...command, ...agent_args];
  const interactive = findAgent(name)?.interactive?.command;
  if (!interactive) throw needsCommand(name!);
  const [program, ...beforeTask] = interactive;
  if (task?.startsWith("-")) throw new UserError('the "task" of an interactive seat cannot start with "-".');
  // The task goes first, since some flags take every word after them.
  return [program, ...task?.trim() ? [...beforeTask, task] : [], ...flagWith("--model", model), ...agent_args];
}

function needsCommand(agent: string): UserError {
  const hint = findAgent(agent) ? "" : didYouMean(agent, AGENTS.map(({ name }) => name));
  return new UserError(`the "agent" ${quoted(agent)} has no default command, so the seat needs a "command".${hint}`);
}

/** A warning for a seat that runs although its kind of agent is not known; otherwise null. */
export function unknownAgentWarning({ name, agent, interactive }: Seat): string | null {
  if (agent === null || findAgent(agent) || AGENT_NAMES.includes(agent.toLowerCase())) return null;
  const effect = interactive
    ? "so only its process is watched"
    : "so its output is read as plain text, and only its exit status can show a failure";
  return `seat ${quoted(name)}: the "agent" ${quoted(agent)} is not a known kind, ${effect}.${
    didYouMean(agent, AGENT_NAMES)
  }`;
}
