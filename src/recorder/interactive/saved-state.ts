import type { PlanItem } from "../../agents/narrator/plan.ts";
import type { ProcessId } from "../../base/processes/process-tree.ts";

export interface Call {
  id: string;
  name: string;
  arg: string;
  /** The subagent that made it. */
  owner: string | null;
}

export interface Request {
  id: string;
  /** The id of the call that it is about, where that is known. */
  call: string | null;
  owner: string | null;
  kind: "permission" | "input";
  /** The shell command that approval would start, and the agent's children from before the request. */
  command: string | null;
  bystanders: number[];
}

/** All that is known of an interactive conversation beyond its state. */
export interface Conversation {
  session: string | null;
  model: string | null;
  /** Whether a prompt is being answered. */
  inTurn: boolean;
  /** Whether the agent has nothing under way: it is idle, or its turn failed. */
  resting: boolean;
  compacting: boolean;
  /** This turn's prompt id, and the one before. */
  prompt: string | null;
  earlierPrompt: string | null;
  calls: Call[];
  requests: Request[];
  asked: number;
  plan: (PlanItem & { id: string })[];
  /** `offset` is how much of it has been read, or is too old to matter. */
  transcript: { path: string; offset: number } | null;
}

export interface Pane {
  socket: string;
  id: string;
}

/** What each writer of an interactive record leaves for the next. */
export interface Memo {
  /** The process that stands in for a recorder. */
  agent: ProcessId;
  /** The process that sends the hooks, which in a seat can be the child of a wrapper. */
  speaker: ProcessId | null;
  /** A seat's window. */
  pane: Pane | null;
  startedMs: number;
  writtenMs: number;
  /** The lengths of `display.txt` and `state.json` when the two last agreed. */
  lengths: [display: number, state: number];
  /** The alarm that a person was last told of. */
  announced: string;
  conversation: Conversation;
}

export function newConversation(): Conversation {
  return {
    ...{ session: null, model: null, prompt: null, earlierPrompt: null, transcript: null },
    ...{ inTurn: false, resting: true, compacting: false, calls: [], requests: [], asked: 0, plan: [] },
  };
}
