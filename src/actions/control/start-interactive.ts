// An interactive agent that belongs to no roster.
import { importAdapter } from "../../agents/adapters.ts";
import type { Agent } from "../../agents/agent.ts";
import { AGENTS } from "../../agents/registry.ts";
import { didYouMean, quoted, UserError } from "../../base/os/errors.ts";
import type { RunSpec } from "../../model/run-spec.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { planRun } from "../../recorder/headless/plan-run.ts";
import { findSeatAgent, startInteractive } from "../../recorder/interactive/start-seat.ts";
import { CALLERS_VARIABLES } from "../../recorder/interactive/tmux-client.ts";
import { refuseIfTaken } from "../../store/record/create.ts";
import { createWorktree, discardWorktree } from "../../store/worktree.ts";
import { interactiveCommand } from "../fleet/seat-launch.ts";

/** Linux takes 128 KiB in one argument. */
const MAX_ARGUMENT_BYTES = 100_000;
/** These describe the caller's terminal or shell, and the window has its own. */
const TERMINAL_VARIABLE = new RegExp(
  "^(TERM|TERMCAP|COLORTERM|COLORFGBG|COLUMNS|LINES|STY|WINDOW|WINDOWID|TMUX|TMUX_PANE|SSH_TTY|GPG_TTY|VTE_VERSION|" +
    "PWD|OLDPWD|SHLVL|_|AGENT_STREAM_HOME|(TERM|LC_TERMINAL|ITERM|KITTY|WEZTERM|GHOSTTY|ALACRITTY|KONSOLE|ZELLIJ|WT)_.*|" +
    "LC_TERMINAL|ZELLIJ)$",
);

/** Starts an agent in a tmux window, with the caller's environment. If that fails, no worktree is left behind. */
export async function startInteractiveRun(spec: RunSpec): Promise<{ id: string; dir: string }> {
  const agent = findSeatAgent(spec.agent ?? null, spec.command ?? []);
  const { command, firstPrompt } = await chooseCommand(spec, agent);
  // Its place, name, parent and worktree are settled as a headless run's are.
  const { header } = planRun({ ...spec, agent: undefined, format: TEXT_FORMAT, command, agentArgs: [] }, Date.now());
  const { id, dir, name, cwd, task, worktree, label, project, parent, branch, theme } = header;
  refuseIfTaken(dir);
  if (worktree) createWorktree(worktree, cwd);
  try {
    return await startInteractive({
      ...{ id, dir, name, cwd, task, command, firstPrompt, env: callersEnvironment() },
      agent: agent?.name ?? (spec.agent || null),
      header: {
        ...{ label, project, parent, branch, theme, worktree, seat: undefined },
        ...{ model_requested: header.model_requested, model_source: header.model_source },
        command_given: Boolean(spec.command?.length) || undefined,
        agent_args: spec.agentArgs?.length ? [...spec.agentArgs] : undefined,
        spec: { ...spec, interactive: true, task: undefined, cwd: header.spec.cwd },
      },
    });
  } catch (error) {
    if (worktree) discardWorktree(worktree);
    throw error;
  }
}

/** The window's command, and the task if that has to be given as a prompt instead. */
async function chooseCommand(
  spec: RunSpec,
  agent: Agent | undefined,
): Promise<{ command: string[]; firstPrompt: string | null }> {
  const given = spec.command?.length ? [...spec.command] : null;
  if (!given && !agent?.interactive) throw noDefaultCommand(spec.agent);
  if (given && spec.model) {
    throw new UserError("--model cannot change a command that is given after --. Put the model in that command.");
  }
  const task = spec.task?.trim() ? spec.task : null;
  const parts = { agent: agent?.name ?? null, command: given, model: spec.model ?? null };
  const commandWith = (task: string | null): string[] =>
    interactiveCommand({ ...parts, task, agent_args: [...spec.agentArgs ?? []] });
  const bare = commandWith(null);
  if (task === null) return { command: bare, firstPrompt: null };

  const adapter = await importAdapter(agent?.name);
  const takesPrompts = adapter?.isProgram(bare) && adapter.abilities.prompt !== "none";
  const obstacle = given ? "the command after -- runs as it is given" : whyNoArgument(task);
  // As an argument, one word could name a subcommand, such as `update`, and `@` a file.
  const isAmbiguous = /^(@|[a-z-]+$)/.test(task);
  if (takesPrompts && (obstacle !== null || isAmbiguous)) return { command: bare, firstPrompt: task };
  if (obstacle === null) return { command: commandWith(task), firstPrompt: null };
  throw new UserError(
    `the task cannot reach ${quoted(bare[0]!)}: ${obstacle}, and that program takes no prompts from outside. ` +
      (given ? "Put the task in the command." : "Start it with no task, and type that in its window."),
  );
}

function whyNoArgument(task: string): string | null {
  if (task.startsWith("-")) return 'it starts with "-"';
  if (task.includes("\0")) return "it has a NUL character";
  return new TextEncoder().encode(task).length > MAX_ARGUMENT_BYTES ? "it is too long for an argument" : null;
}

function noDefaultCommand(name: string | undefined): UserError {
  const names = AGENTS.flatMap(({ name, interactive }) => interactive ? name : []);
  const problem = name ? `--agent ${quoted(name)} has no interactive command.${didYouMean(name, names)} ` : "";
  return new UserError(`${problem}--interactive needs --agent (${names.join(", ")}), or a command after --.`);
}

function callersEnvironment(): Record<string, string> {
  const isPassedOn = (name: string): boolean => !TERMINAL_VARIABLE.test(name) && !CALLERS_VARIABLES.includes(name);
  return Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => isPassedOn(name)));
}
