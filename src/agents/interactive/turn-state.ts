import * as v from "valibot";
import { ANSWER_KINDS, TODO_STATUSES } from "../../model/activity/activity.ts";
import { usageSchema } from "../../model/state/run-state.ts";

const text = v.nullish(v.string(), null);
const flag = v.optional(v.boolean(), false);

/** `owner` is the subagent that made it. */
const call = v.object({
  id: v.string(),
  name: v.string(),
  arg: v.string(),
  owner: text,
  wasAsked: v.optional(v.boolean()),
});

/** Kinds of evidence, the best first. */
export const SOURCES = ["events", "session file", "terminal", "screen", "none"] as const;
export type Source = typeof SOURCES[number];

const openPrompt = v.object({
  id: v.string(),
  /** The id of the call that it is about, where that is known. */
  call: text,
  /** Where it is not: the calls that it may be about. */
  among: v.optional(v.array(v.string())),
  /** Set where it was only seen from outside, and lasts for as long as it is. */
  seenIn: v.optional(v.picklist(["status", "screen"])),
  /** The agent's own name for it, or whatever else the adapter needs to answer it. */
  key: v.optional(v.string()),
  /** It cannot be answered from outside. */
  terminalOnly: v.optional(v.boolean()),
  /** The hook that waits to give its answer. */
  waiter: v.optional(v.object({ pid: v.number(), started: v.string() })),
  /** A sidecar has begun to pass an answer on, so that no other may. */
  claimed: v.optional(v.boolean()),
  /** What the screen was taken to ask, where only that shows it. */
  dialog: v.optional(v.string()),
  /** The answer that was passed on, and is yet to be confirmed. */
  sent: v.optional(v.picklist(ANSWER_KINDS)),
  owner: text,
  kind: v.picklist(["permission", "input"]),
  /** The shell command that approval would start, and the agent's children from before the request. */
  command: text,
  bystanders: v.optional(v.array(v.number()), () => []),
});

export const turnStateSchema = v.object({
  session: text,
  model: text,
  /** Whether a prompt is being answered. */
  inTurn: flag,
  /** Whether the agent has nothing under way: it is idle, or its turn failed. */
  resting: v.optional(v.boolean(), true),
  /** Whether it said goodbye with work under way, and has done nothing since. */
  leftInTurn: flag,
  /** Whether it has given its answer, but has yet to show that it will not go back to work. */
  stopping: flag,
  /** The subagents that work on in the background. */
  helpers: v.optional(v.array(v.string()), () => []),
  compacting: flag,
  /** This turn's prompt id, and the one before. */
  prompt: text,
  earlierPrompt: text,
  calls: v.optional(v.array(call), () => []),
  requests: v.optional(v.array(openPrompt), () => []),
  /** The task that it was started with, until it takes that: since when it could have, and why it cannot be given. */
  awaitedTask: v.nullish(v.object({ readyMs: v.nullable(v.number()), refusal: v.optional(v.string()) }), null),
  /** How many prompts it has taken, and how many requests it has made. */
  prompts: v.optional(v.number(), 0),
  asked: v.optional(v.number(), 0),
  plan: v.optional(
    v.array(v.object({ id: v.string(), text: v.string(), status: v.picklist(TODO_STATUSES) })),
    () => [],
  ),
  /** Where the latest news came from. */
  source: v.optional(v.picklist(SOURCES), "none"),
  usage: v.optional(usageSchema, () => ({})),
  /** Whatever else the adapter must remember. */
  own: v.optional(v.record(v.string(), v.unknown()), () => ({})),
  /** The agent's own file of the session. `offset` is how much of it has been read, or is too old to matter. */
  transcript: v.nullish(v.object({ path: v.string(), offset: v.number() }), null),
});

/** All that is known of an interactive conversation beyond its state. */
export type TurnState = v.InferOutput<typeof turnStateSchema>;
export type Call = v.InferOutput<typeof call>;
export type OpenPrompt = v.InferOutput<typeof openPrompt>;

export function newTurnState(): TurnState {
  return v.parse(turnStateSchema, {});
}
