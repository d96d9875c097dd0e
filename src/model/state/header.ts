import type { RunState } from "./run-state.ts";
import type { RunSpec, Worktree } from "../run-spec.ts";
import { truncate } from "../../base/text/sanitise.ts";

/** The contents of `header.json`: what was asked for, written once before the worker starts. */
export interface Header {
  id: string;
  agent: string | null;
  label: string | null;
  project: string | null;
  task: string | null;
  format: string | null;
  parent: string | null;
  cwd: string | null;
  dir: string;
  model_requested: string | null;
  model_source: string | null;
  branch: string | null;
  created: string | null;
  theme: { name: string; loudness: string } | null;
  command: string[] | null;
  /** The command is the user's own, not the agent's default. */
  command_given?: boolean;
  name?: string;
  permission?: string;
  agent_args?: string[];
  /** The run fills a roster seat of its name. */
  seat?: boolean;
  worktree?: Worktree;
  /** The record of the run whose conversation this one takes up. */
  continues?: string;
  /** The session that a seat was asked to take up. */
  resume?: string;
  /** Why the fleet started a seat with a new conversation. */
  why_fresh?: string;
  /** The version and build of agent-stream that started the run. */
  written_by?: string;
  /** All that was asked for, but for the task, which is above. */
  spec?: RunSpec;
}

/** As much of a header as a state can tell, for a record on another machine. */
export function headerFromState(state: RunState, dir: string): Header {
  const { id, agent, task, format, parent, project, model_requested, theme } = state;
  return {
    ...{ id: id ?? "", agent, task, format, parent, dir, model_requested, theme, created: state.started_at },
    ...{ project: project.name, cwd: project.dir, branch: project.branch },
    ...{ label: null, command: null, model_source: model_requested && "agent-stream --model" },
  };
}

/** The short description of a run that was given none. */
export function labelForTask(task: string): string {
  return truncate(task.trimStart().split("\n", 1)[0]!.trimEnd(), 1000);
}
