import type { Usage } from "../../model/activity/activity.ts";
import { PERMISSIONS } from "../../model/state/requests.ts";
import { findAgent } from "../../agents/registry.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { localRuns } from "../../monitor/local-runs.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { newRunId } from "../../recorder/headless/plan-run.ts";
import type { RunOrder } from "../../recorder/headless/run-options.ts";
import { isInteractive } from "../../model/state/interactive.ts";
import { totalUsage } from "../../model/state/usage.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { isFolder } from "../../base/os/files.ts";
import { basename, dirname } from "../../base/os/paths.ts";
import { requireOwner } from "./guards.ts";
import { abandonedTree } from "./stop.ts";

export interface Continuation {
  options: RunOrder;
  /** What could not carry over. */
  warning: string | null;
}

/** The options of a run that takes up the conversation of one on this computer, with the same settings. */
export async function planContinuation(
  { snapshot, state, open, health, reason }: RunEntry,
  task: string,
): Promise<Continuation> {
  if (!snapshot || !state) throw new UserError(reason, 1);
  const { dir } = snapshot;
  requireOwner(dir);
  if (isInteractive(state)) {
    throw new UserError("an interactive agent takes its prompts in its own terminal, so nothing was sent.", 1);
  }
  if (open) {
    throw new UserError(`the run is still open (${health}). \`agent-stream wait\` for it, or \`stop\` it first.`, 1);
  }
  if (abandonedTree(dir)?.search().length) {
    throw new UserError("the run has crashed, but its agent is still at work. `agent-stream stop` it first.", 1);
  }
  const header = readHeader(dir);
  const agent = findAgent(header.agent);
  const isAcp = agent?.name === "acp" && header.permission !== undefined;
  if (!agent || !(agent.launch || isAcp)) {
    throw new UserError(
      `a run of ${header.agent ?? "a plain command"} has no conversation to continue. Start a new run.`,
      1,
    );
  }
  if (state.session === null) {
    throw new UserError("the agent never named its session, so it cannot be continued. Start a new run.", 1);
  }
  if (header.cwd !== null && !isFolder(header.cwd)) {
    throw new UserError(`the run's folder ${quoted(header.cwd)} is gone. Put it back, or start a new run.`, 1);
  }

  // A record that is named after its run has its successor beside it, wherever that is.
  const root = basename(dir) === header.id ? dirname(dir) : null;
  const id = newRunId(Date.now());
  const options: RunOrder = {
    agent: agent.name,
    task,
    id,
    dir: root === null ? undefined : `${root}/${id}`,
    // An ACP agent's command does not hold the task, and it already ends with the user's own arguments.
    ...isAcp ? { command: header.command ?? undefined } : { agentArgs: header.agent_args },
    cwd: header.cwd ?? undefined,
    project: header.project ?? undefined,
    model: header.model_requested ?? undefined,
    name: header.name,
    parent: Deno.env.get("AGENT_STREAM_PARENT") || (header.parent ?? undefined),
    permission: PERMISSIONS.find((permission) => permission === header.permission),
    continues: {
      dir,
      session: state.session,
      usage: await usedSoFar(root ?? dir, state.session),
      worktree: header.worktree,
    },
  };
  // Its flags may have been what kept the agent within bounds.
  const warning = header.command_given && !isAcp
    ? `the old run had a command of its own, but this one uses the default command of ${agent.name}, without ` +
      "those flags. Flags given to run with --agent-arg do carry over."
    : null;
  return { options, warning };
}

/** Every run of the conversation counts, not only the one being continued: the agent's own totals include them all. */
async function usedSoFar(root: string, session: string): Promise<Usage> {
  const runs = (await localRuns(root)).filter(({ state }) => state?.session === session);
  const open = runs.find((run) => run.open);
  if (open) {
    throw new UserError(`run ${open.id} is continuing this conversation now. \`agent-stream wait\` for it first.`, 1);
  }
  return totalUsage(runs.map(({ state }) => state!.usage));
}
