import type { ProcessId } from "../../base/processes/process-tree.ts";
import type { TurnState } from "../../agents/interactive-turns.ts";

export interface TmuxPane {
  socket: string;
  id: string;
}

/** What each writer of an interactive record leaves for the next. */
export interface SavedState {
  /** The process that stands in for a recorder. */
  agent: ProcessId;
  /** The process that sends the hooks, which in a seat can be the child of a wrapper. */
  speaker: ProcessId | null;
  /** A seat's window. */
  pane: TmuxPane | null;
  startedMs: number;
  writtenMs: number;
  /** The lengths of `display.txt` and `state.json` when the two last agreed. */
  lengths: [display: number, state: number];
  /** The alarm that a person was last told of. */
  announced: string;
  conversation: TurnState;
}
