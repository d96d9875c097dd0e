import type { JsonObject } from "../../base/json/narrow.ts";
import { Turns } from "./turns.ts";
import type { TurnState } from "./turn-state.ts";

/**
 * All that is true of one agent's full-screen mode. An adapter keeps no state of its own, since each event may reach a
 * new process: what it must remember goes in `Turns.talk`, which is plain data.
 */
export interface InteractiveAdapter {
  /** Whether a command line is the agent's own program. */
  isProgram(words: readonly string[]): boolean;
  /** Reads what decides which record an event belongs to. Null for anything that is not one of its events. */
  identify(event: JsonObject): EventIdentity | null;
  /** Tells what an event means. `pid` is the agent's process. */
  translate(event: JsonObject, turns: Turns, pid: number): void;
  /** Looks for what fires no event. `writtenMs` is when the record last changed. It must only read. */
  poll(turns: Turns, pid: number, writtenMs: number): void;
  /** Whether `poll` can learn anything while the agent rests, so that a sidecar should stay. */
  pollsAtRest(talk: TurnState, pid: number): boolean;
  /** Loads the code that puts our hook into the agent's own settings. */
  hookSettings(): Promise<HookSettings>;
}

export interface EventIdentity {
  session: string;
  cwd: string | null;
  /** `start` and `exit` are a process's; `switch` and `leave` begin and end a conversation within one. */
  role: "start" | "switch" | "prompt" | "leave" | "exit" | "other";
  /** What the person asked, with the role `prompt`. */
  prompt: string | null;
}

/** `settings` is a file to edit in place of the user's own. Both return what to tell the user. */
export interface HookSettings {
  installHooks(options: { settings?: string }): string;
  uninstallHooks(options: { settings?: string }): string;
}
