import type { Agent, Launch } from "../../agents/agent.ts";
import type { DialogueOptions } from "../../agents/dialogue.ts";
import type { Permission } from "../../model/state/requests.ts";
import { findAgent, findAgentByFormat, formatName } from "../../agents/registry.ts";
import { recordPath } from "../../store/record/layout.ts";
import { UserError } from "../../base/os/errors.ts";
import type { RunSpec } from "../../model/run-spec.ts";

export interface Settled {
  format: string;
  task: string | null;
  cwd: string;
  recordDir: string;
  permission: Permission | undefined;
}

/** The command of a run, and how to talk to it. */
export function chooseLaunch(options: RunSpec, { format, task, cwd, recordDir, permission }: Settled): Launch {
  const extraArgs = options.agentArgs ?? [];
  const command = options.command?.length ? [...options.command, ...extraArgs] : null;
  const agent = options.agent ? findAgent(options.agent) : findAgentByFormat(format);
  const called = options.agent ? `--agent ${options.agent}` : `--format ${format}`;
  const request = { model: options.model || null, resume: options.continues?.session ?? null };
  if (options.retries && !options.verify) {
    throw new UserError("--retries gives a failed check back, so it needs --verify.");
  }
  const continuing = options.retries ? "--retries" : options.waitForLimitMs ? "--wait-for-limit" : null;
  if (continuing && !canContinue(options, agent)) {
    throw new UserError(
      `${continuing} needs a conversation that can be continued: an agent's default command, or an ACP agent. ` +
        "Give flags with --agent-arg in place of a command after --.",
    );
  }
  if (command && !permission) return { command };

  if (permission && !(agent && format === formatName(agent) && agent.dialogue)) {
    throw cannotAsk(agent, called);
  }
  if (agent?.exampleCommand && options.agent && (!command || task === null)) {
    throw new UserError(
      `${called} needs a task and a command, as in: run ${called} "fix the tests" -- ${agent.exampleCommand}`,
    );
  }
  if (!command && !agent?.launch) throw new UserError(`${called} has no default command. Give one after --.`);
  if (task === null) throw new UserError(`${called} needs a task, as in: agent-stream run ${called} "fix the tests"`);
  const files = { recordDir, usageFile: recordPath(recordDir, "usage") };
  const launch = command ? { command } : agent!.launch!({
    ...request,
    ...files,
    task,
    extraArgs: [...costCapArguments(options, agent), ...extraArgs],
    twoWay: Boolean(permission),
  });
  if (!permission) return launch;
  const talk: DialogueOptions = { ...options, ...request, task, cwd, permission };
  return { ...launch, dialogue: (channel) => agent!.dialogue!(channel, talk) };
}

/** The arguments that hand `--max-cost` to an agent with a cap of its own. A command of the user's gets none. */
export function costCapArguments({ maxCost, command, agentArgs }: RunSpec, agent: Agent | undefined): string[] {
  const flag = agent?.costCapFlag;
  if (maxCost === undefined || flag === undefined || command?.length) return [];
  if (agentArgs?.some((arg) => arg.split("=")[0] === flag)) {
    throw new UserError(`--max-cost sets the agent's ${flag}, which --agent-arg sets too. Leave one of them out.`);
  }
  // Zero would be refused.
  return [flag, String(Math.max(Number(maxCost.toFixed(6)), 1e-6))];
}

/** Whether the run's agent can be started again in the same session. A command of the user's own holds its task. */
export function canContinue({ command }: RunSpec, agent: Agent | undefined): boolean {
  return command?.length ? agent?.exampleCommand !== undefined : agent?.launch !== undefined;
}

function cannotAsk(agent: Agent | undefined, called: string): UserError {
  const route = agent?.acpCommand
    ? `Run it over ACP instead: --agent acp --permission ask TASK -- ${agent.acpCommand}`
    : "If it speaks ACP, run it with: --agent acp --permission ask TASK -- ITS_ACP_COMMAND";
  return new UserError(`${called} has no way to ask us for permission, so --permission cannot work. ${route}`);
}
