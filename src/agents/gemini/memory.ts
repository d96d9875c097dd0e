import type { JsonObject } from "../../base/json/narrow.ts";
import type { TurnState } from "../interactive/turn-state.ts";

/** What the interactive adapter remembers between looks. Times are in milliseconds since the epoch. */
export interface Memory {
  /** The session that the seat was launched into, where that is known. */
  session?: string;
  /** The file of a resumed session, and where its history ends. */
  resumeFrom?: { path: string; offset: number };
  /** Whether this launch has written to the session's file. */
  hasBegun?: boolean;
  /** Whether it has got past its start-up. */
  isReady?: boolean;
  /** The latest messages that have been told, since each is written again as its calls change. */
  told?: string[];
  /** The arguments of the open calls, by id. */
  inputs?: Record<string, JsonObject>;
  /** The model's last message, if it called no tool and so may end the turn. */
  reply?: string;
  /** An error that did not end the turn by itself. */
  error?: string;
  /** What the title last said. */
  title?: string;
  /** Whether the title has left Ready in this turn. */
  wasBusy?: boolean;
  /** Whether hooks told of this turn, and so would tell of a dialog. */
  hasHooks?: boolean;
  /** A hook has told of a prompt that the session file has yet to show. */
  awaitsPrompt?: boolean;
  /** A hook has said that the turn is over. */
  hasEnded?: boolean;
  /** The `details` of the dialog that a hook said is open. */
  dialog?: JsonObject;
  /** Since when the evidence has pointed to a change that the session file does not confirm. */
  doubtSince?: number;
}

export function recall(talk: TurnState): Memory {
  return talk.own as Memory;
}

/** Drops what belongs to one turn. */
export function forgetTurn(talk: TurnState): void {
  for (
    const key of [
      "inputs",
      "reply",
      "error",
      "wasBusy",
      "hasHooks",
      "awaitsPrompt",
      "hasEnded",
      "dialog",
      "doubtSince",
    ] as const
  ) {
    delete recall(talk)[key];
  }
}
