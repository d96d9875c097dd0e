import type { TurnState } from "../interactive/turn-state.ts";
import { type EndingSigns, noSigns } from "./ending.ts";
import type { Row } from "./sql.ts";

/** What is remembered of an interactive Copilot from one look at its session file to the next. */
export interface Memory {
  /** The session that a seat was told to open, and how long its file then was. */
  expected: { session: string; offset: number } | null;
  /** Whether it is a seat that starts with no task, and has yet to be seen ready. */
  awaitsReady: boolean;
  /** Which file was being read, and the last entry read from it, or before any, when the reading began. */
  inode: number | null;
  last: { id: string | null; ms: number };
  /**
   * How near the turn is to its end: a step is under way, one has ended with tool calls or with none, or Copilot has
   * said that it stops.
   */
  phase: "stepping" | "between steps" | "answered" | "stopped";
  /** The agents whose latest message called no tool. The main one is "". */
  answering: string[];
  /** The hooks that are running. One of the user's can send the agent back to work. */
  hooks: string[];
  answer: string | null;
  signs: EndingSigns;
  /** Questions whose form is about to open, and SQL that is about to change the plan, by the id of the call. */
  questions: Record<string, string>;
  queries: Record<string, string>;
  todos: Row[];
}

export function newMemory(): Memory {
  return {
    ...{ expected: null, awaitsReady: false, phase: "stepping", answering: [], hooks: [], answer: null },
    ...{
      inode: null,
      last: { id: null, ms: 0 },
      signs: noSigns(),
      questions: {},
      queries: {},
      todos: [],
    },
  };
}

/** Gives the memory inside `talk`, to be changed in place. Only this adapter writes it. */
export function recall(talk: TurnState): Memory {
  return Object.assign(talk.own, { ...newMemory(), ...talk.own });
}
