import type { Usage } from "../../model/activity/activity.ts";
import type { Permission } from "../../model/state/requests.ts";
import type { Worktree } from "../../model/state/header.ts";
import type { AcpOptions } from "../../agents/acp/options.ts";

/** What to run and how to record it, as plain data. The fields mirror the options of `run`; times are in ms. */
export interface RunOptions extends AcpOptions {
  agent?: string;
  format?: string;
  task?: string;
  /** Replaces the agent's default command, and runs exactly as given. */
  command?: readonly string[];
  /** Added to the agent's command. */
  agentArgs?: readonly string[];
  cwd?: string;
  project?: string;
  model?: string;
  id?: string;
  dir?: string;
  name?: string;
  label?: string;
  parent?: string;
  permission?: Permission;
  worktree?: boolean;
  notify?: string;
  /** How long a worker may stay after its verdict. */
  lingerMs?: number;
  stallAfterMs?: number;
  timeoutMs?: number;
  idleTimeoutMs?: number;
}

/** What a recorder is given: the options, and what only the fleet and `send` may add. */
export interface RunOrder extends RunOptions {
  /** The run fills a roster seat of its name. */
  seat?: boolean;
  continues?: Predecessor;
}

/** The run whose conversation a new run takes up. */
interface Predecessor {
  dir: string;
  session: string;
  /** What the conversation has used so far. */
  usage: Usage;
  worktree?: Worktree;
}
