import { totalUsage, type Usage } from "../../model/activity/activity.ts";
import { PERMISSIONS } from "../../model/state/requests.ts";
import { findAgent } from "../../agents/registry.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { someLocalRuns } from "../../monitor/board-monitor.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { newRunId } from "../../store/record/run-id.ts";
import type { RunSpec } from "../../model/run-spec.ts";
import { quoted } from "../../base/os/errors.ts";
import { isFolder } from "../../base/os/files.ts";
import { basename, dirname } from "../../base/os/paths.ts";
import { Refusal, requireOwner } from "./refusal.ts";
import { abandonedTree } from "./stop.ts";
import { requireAvailable, whyNoConversation } from "../available-actions.ts";
import { runArguments } from "../../monitor/requests.ts";

export interface Continuation {
  options: RunSpec;
  /** The old run had a command of its own, whose flags may have been what kept the agent within bounds. */
  dropsCommand: boolean;
}

/** Plans a run that takes up the conversation of one on this computer, with the same settings. */
export async function planContinuation(
  entry: RunEntry,
  task: string,
): Promise<Continuation> {
  if (entry.state) requireOwner(entry.snapshot!.dir);
  requireAvailable(entry, "send");
  const { dir } = entry.snapshot!;
  const session = entry.state!.session!;
  if (abandonedTree(dir)?.search().length) {
    throw new Refusal(
      "still-running",
      `the run has crashed, but its agent is still at work. \`agent-stream stop ${runArguments(entry)}\` it first.`,
    );
  }
  const header = readHeader(dir);
  const agent = findAgent(header.agent);
  const isProtocol = agent?.exampleCommand !== undefined && header.permission !== undefined;
  if (!agent || !(agent.launch || isProtocol)) throw new Refusal("no-conversation", whyNoConversation(header.agent));
  if (header.cwd !== null && !isFolder(header.cwd)) {
    throw new Refusal(
      "folder-gone",
      `the run's folder ${quoted(header.cwd)} is gone. Put it back, or start a new run.`,
    );
  }

  // A record that is named after its run has its successor beside it, wherever that is.
  const root = basename(dir) === header.id ? dirname(dir) : null;
  const id = newRunId(Date.now());
  const options: RunSpec = {
    agent: agent.name,
    task,
    id,
    dir: root === null ? undefined : `${root}/${id}`,
    // A protocol's command does not hold the task, and it already ends with the user's own arguments.
    ...isProtocol ? { command: header.command ?? undefined } : { agentArgs: header.agent_args },
    cwd: header.cwd ?? undefined,
    project: header.project ?? undefined,
    model: header.model_requested ?? undefined,
    name: header.name,
    verify: header.spec?.verify,
    failOn: header.spec?.failOn,
    protocolVersion: header.spec?.protocolVersion,
    parent: Deno.env.get("AGENT_STREAM_PARENT") || (header.parent ?? undefined),
    permission: PERMISSIONS.find((permission) => permission === header.permission),
    continues: {
      dir,
      session,
      usage: await usedSoFar(root ?? dir, session),
      worktree: header.worktree,
    },
  };
  return { options, dropsCommand: Boolean(header.command_given) && !isProtocol };
}

/** Every run of the conversation counts, not only the one being continued: the agent's own totals include them all. */
export async function usedSoFar(root: string, session: string): Promise<Usage> {
  const runs = (await someLocalRuns({ session, check: "identity" }, root)).filter(({ state }) =>
    state?.session === session
  );
  const open = runs.find((run) => run.open);
  if (open) {
    throw new Refusal(
      "still-open",
      `run ${open.id} is continuing this conversation now. \`agent-stream wait ${open.id}\` for it first.`,
    );
  }
  const abandoned = runs.find(({ snapshot }) => abandonedTree(snapshot!.dir)?.search().length);
  if (abandoned) {
    throw new Refusal(
      "still-running",
      `run ${abandoned.id} has crashed, but its agent is still at work in this conversation. ` +
        `\`agent-stream stop ${runArguments(abandoned)}\` it first.`,
    );
  }
  return totalUsage(runs.map(({ state }) => state!.usage));
}
