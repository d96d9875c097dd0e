import type { Answer } from "../../model/state/requests.ts";
import type { JsonObject } from "../../base/json/narrow.ts";
import { Turns } from "./turns.ts";
import type { OpenPrompt, TurnState } from "./turn-state.ts";
import type { ProgramStatus } from "./program-status.ts";

/**
 * All that is true of one agent's full-screen mode. An adapter keeps no state of its own, since each event may reach a
 * new process: what it must remember goes in `Turns.talk`, which is plain data.
 */
export interface InteractiveAdapter {
  /** How it is steered. `keys` and `paste` need a tmux window; `hook` is a hook that waits, and uses `hookReply`. */
  abilities: { answer: "interface" | "hook" | "keys" | "none"; prompt: "interface" | "paste" | "none" };
  /** Whether a command line is the agent's own program, and not a tool that it runs. */
  isProgram(words: readonly string[]): boolean;
  /** A variable that `launch` sets, and whose value the user's own must stay part of. */
  extendsVariable?: string;
  /** Changes a seat's command so that this one launch reports, with none of the user's settings touched. */
  launch(request: SeatRequest): SeatLaunch;
  /** Reads what decides which record an event belongs to. Null for anything that is not one of its events. */
  identify(event: JsonObject): EventIdentity | null;
  /** Tells what an event means. */
  translate(event: JsonObject, turns: Turns, agent: AgentView): void;
  /** Looks for what fires no event, five times a second. It must only read, since it is first tried on a copy. */
  poll?(turns: Turns, agent: AgentView): void;
  /** Whether `poll` can learn anything while the agent rests, so that a sidecar should stay. A seat's always does. */
  pollsAtRest?(talk: TurnState, pid: number): boolean;
  /** Finds a dialog that fires no event, such as folder trust, on a screen. Gives what it asks. */
  findDialog?(screen: string, talk: TurnState): string | null;
  /** The same for one that can open in the middle of a turn. With this, a seat's screen is read during every turn. */
  findTurnDialog?(screen: string): string | null;
  /** Opens a lasting connection to the agent, from its sidecar. */
  connect?(link: AgentLink): void;
  /** What a waiting hook prints to give an answer. Null when the dialog that this event told of has gone. */
  hookReply?(event: JsonObject, answer: Answer, talk: TurnState, agent: AgentView): string | null;
  /** Passes an answer on; events or `poll` then close the request. Throws a `UserError` if it did nothing. */
  answer?(request: OpenPrompt, answer: Answer, link: AgentLink): Promise<void>;
  /** Gives a resting agent a prompt; `Turns.prompted` then confirms it. Throws a `UserError` if it did nothing. */
  prompt?(text: string, link: AgentLink): Promise<void>;
  /** Loads the code that puts our hook into the agent's own settings. */
  hookSettings(): Promise<HookSettings>;
}

export interface SeatRequest {
  /** The agent's program and its arguments. */
  command: string[];
  cwd: string;
  /** A private folder in the record, for `SeatLaunch.files`. */
  folder: string;
  /** The command that records the event, or the array of events, on its stdin. */
  hook: string[];
  /** The session to take up. */
  resume: string | null;
  /** The value of `extendsVariable` that the agent would otherwise get. */
  inherited?: string;
}

export interface SeatLaunch {
  command: string[];
  env?: Record<string, string>;
  /** Text to write first, by its path in the folder. */
  files?: Record<string, string>;
  /** The first value of `TurnState.own`. */
  own?: JsonObject;
}

export interface EventIdentity {
  /** "" for an agent that has none yet. */
  session: string;
  cwd: string | null;
  /** `start` and `exit` are a process's; `switch` and `leave` begin and end a conversation within one. */
  role: "start" | "switch" | "prompt" | "leave" | "exit" | "other";
}

/** What can be seen of a running agent. */
export interface AgentView {
  /** The process that sends its events, or until one has, that of its window. */
  pid: number;
  cwd: string;
  folder: string;
  /** When the record was made, and when it last changed. */
  startedMs: number;
  writtenMs: number;
  /** What it last announced to its terminal. Only a seat's sidecar sees this. */
  terminal: { title: string | null; status: ProgramStatus | null } | null;
}

/** What an adapter can do from the sidecar. */
export interface AgentLink {
  readonly agent: AgentView;
  /** Looks at all the evidence now, and gives a copy of what is then known. */
  refresh(): Promise<TurnState>;
  /** Saves an event that came over a connection, and has it translated. Events keep their order. */
  emit(event: JsonObject): Promise<void>;
  /** With `typedOnly`, faint and inverse text is left out: a hint in an empty input box, and the cursor. */
  screen(options?: { typedOnly: boolean }): Promise<string>;
  /**
   * Presses keys, by their tmux names. It throws and presses none unless fresh evidence still shows the same request
   * open (or for a prompt, the agent at rest), the agent has the terminal, and `isSafe` accepts the screen.
   */
  press(keys: readonly string[], isSafe: (screen: string) => boolean): Promise<void>;
  /** Pastes text with no control characters, under the same conditions. Lines are joined by the key `newline`, if given. */
  paste(text: string, isSafe: (screen: string) => boolean, newline?: string): Promise<void>;
}

/** `settings` is a file to edit in place of the user's own. Both return what to tell the user. */
export interface HookSettings {
  installHooks(options?: { settings?: string }): string;
  uninstallHooks(options?: { settings?: string }): string;
  /** The file that holds the hooks: the one given, or the user's own. */
  settingsPath(given: string | undefined): string;
}
