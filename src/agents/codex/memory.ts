import * as v from "valibot";
import type { TurnState } from "../interactive/turn-state.ts";

const thread = v.object({
  path: v.string(),
  offset: v.number(),
  id: v.string(),
  isSubagent: v.boolean(),
  /** Entries from before this time, or this place in the file, are history. */
  sinceMs: v.number(),
  firstOrdinal: v.number(),
});

/** What an open call would do: `command` if it is a shell command, and `text` in any case. */
const callInput = v.object({ text: v.string(), command: v.nullable(v.string()), isEscalated: v.boolean() });

const memory = v.object({
  threads: v.optional(v.array(thread), () => []),
  inputs: v.optional(v.record(v.string(), callInput), () => ({})),
  /** Whether its terminal is listened to, which tells of dialogs better than hooks do. */
  announces: v.optional(v.boolean(), false),
  /** Whether it has got past its start-up. */
  isReady: v.optional(v.boolean(), false),
  /** The last status that was acted on, and when a dialog was first seen that no request stands for. */
  statusChange: v.optional(v.number(), 0),
  unexplainedMs: v.nullish(v.number(), null),
  /** Whether a model, and not a person, decides on approvals. */
  reviewsItself: v.optional(v.boolean(), false),
});

export type Memory = v.InferOutput<typeof memory>;
export type Thread = v.InferOutput<typeof thread>;
export type CallInput = v.InferOutput<typeof callInput>;

/** What the adapter remembers of a conversation. Changes to it are saved with `talk`, until the next call of this. */
export function recall(talk: TurnState): Memory {
  return Object.assign(talk.own, v.parse(memory, talk.own));
}
