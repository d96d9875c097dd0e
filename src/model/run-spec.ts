import * as v from "valibot";
import { PERMISSIONS } from "./state/requests.ts";
import { DOUBTS, usageSchema } from "./state/run-state.ts";
import { queuedSchema } from "./queue.ts";

const text = v.optional(v.string());
const words = v.optional(v.pipe(v.array(v.string()), v.readonly()));
const number = v.optional(v.number());
const flag = v.optional(v.boolean());

/** `base` is the commit that it started from, and `repository` the top of the checkout that it was made from. */
export const worktreeSchema = v.object(
  v.entriesFromList(["path", "branch", "base", "repository"], v.pipe(v.string(), v.nonEmpty())),
);

const options = {
  agent: text,
  format: text,
  task: text,
  /** Replaces the agent's default command, and runs exactly as given. */
  command: words,
  /** Added to the agent's command. */
  agentArgs: words,
  ...v.entriesFromList(["cwd", "project", "model", "id", "dir", "name", "label", "parent", "notify"], text),
  permission: v.optional(v.picklist(PERMISSIONS)),
  worktree: flag,
  /** The commit that the worktree starts from, in place of `HEAD`. */
  base: text,
  /** Shell commands: one to run before the agent, and one that must pass after it has succeeded. */
  setup: text,
  verify: text,
  /** How many times a failed check is given back to the agent. */
  retries: number,
  /** The doubts that make a success a failure. */
  failOn: v.optional(v.array(v.picklist(DOUBTS))),
  /** How long in all the run may wait for usage limits to reset. */
  waitForLimitMs: number,
  /** How long a worker may stay after its verdict. */
  lingerMs: number,
  ...v.entriesFromList(["stallAfterMs", "timeoutMs", "idleTimeoutMs"], number),
  /** Caps on the run, over all its tries: dollars, and tokens in and out. */
  maxCost: number,
  maxTokens: number,
  /** The version of its protocol to offer a two-way agent, and how long that may take to be ready for the task. */
  protocolVersion: number,
  startTimeoutMs: number,
};

export const runSpecSchema = v.object({
  ...options,
  /** The run fills a roster seat of its name. */
  seat: flag,
  /** The run came through the queue, and has had a record since then. */
  queue: v.optional(queuedSchema),
  /** Why the seat takes up no conversation. */
  whyFresh: text,
  /** The agent runs in its own full-screen mode, in a tmux window. */
  interactive: flag,
  /** The run whose conversation this one takes up, and what that conversation has used so far. */
  continues: v.optional(
    v.object({ dir: v.string(), session: v.string(), usage: usageSchema, worktree: v.optional(worktreeSchema) }),
  ),
});

/** Everything that was asked of a run, as plain data. It is saved in the header, and is enough to start the run. */
export type RunSpec = v.InferOutput<typeof runSpecSchema>;
/** What to run and how to record it. The fields mirror the options of `run`; times are in ms. */
export type RunOptions = Pick<RunSpec, keyof typeof options>;
export type Worktree = v.InferOutput<typeof worktreeSchema>;
