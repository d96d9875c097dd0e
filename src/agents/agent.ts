import type { UsageKey } from "../model/activity/activity.ts";
import type { JsonObject } from "../base/json/narrow.ts";
import type { Narrator } from "./narrator/narrator.ts";
import type { Channel, Dialogue, DialogueOptions } from "./dialogue.ts";
import type { Permission } from "../model/state/requests.ts";
import type { UsageLimit } from "../model/state/usage-limit.ts";

/** Everything agent-stream knows about one agent. A new agent is one of these and a row in `registry.ts`. */
export interface Agent {
  /** The word for `--agent`. Its format is called `NAME-json`. */
  name: string;
  aliases?: readonly string[];
  /** The default command. An agent without one needs a command after `--`. */
  launch?(request: LaunchRequest): Launch;
  /** For an agent that can ask us for permission. Its `launch` then heeds `twoWay`. */
  dialogue?(channel: Channel, options: DialogueOptions): Dialogue;
  /** For a protocol rather than a program: a command that speaks it. The user's own takes the place of `launch`. */
  exampleCommand?: string;
  /** The policy where none is given, for an agent that always asks. */
  defaultPermission?(): Permission;
  /** Its protocol has no way to say why a request was denied. */
  dropsDenyMessage?: true;
  /** How long it may stay after its verdict, where that is not the usual time. */
  lingerMs?(): number;
  /** The command that runs it as an ACP agent, which can always ask. */
  acpCommand?: string;
  /** Its full-screen mode. What can tell its state there is a row in `adapters.ts`. */
  interactive?: {
    /** The program, then whatever must go before a first message. */
    command: readonly [program: string, ...beforeTask: string[]];
  };
  /** The figures that it counts from the start of the session, so that a resumed run repeats the earlier ones. */
  runningTotals?: readonly UsageKey[];
  /** When its stream tells what it has used, which decides what a cap is worth. */
  reports: { cost: Reporting; tokens: Reporting };
  /** The flag by which its default command stops itself, once that launch has cost so many dollars. */
  costCapFlag?: string;
  /** How to get the program, for when it is missing. */
  install?: string;
  /** Whether the program prints plain text unless it is asked for JSON, as a command after `--` may forget to. */
  alsoPlain?: true;
  /** Advice for a failure whose cause shows only on stderr, such as a folder that is not trusted. */
  advise?(stderr: string): string | null;
  /** The usage limit that a failed launch hit, for an agent that tells of it on stderr. */
  limitOnStderr?(stderr: string): UsageLimit | null;
  /** Advice for a failure, given its words, in an ssh session that cannot open the login keychain. */
  adviseWithoutKeychain?(words: string): string | null;
  /** Whether only this agent could have written the event. It is shown every agent's events, and must not throw. */
  recognises(event: JsonObject): boolean;
  translator(out: Narrator): Translator;
}

/** `perhaps` is for a protocol, whose programs differ. */
export type Reporting = "each step" | "at the end" | "perhaps" | "never";

export interface LaunchRequest {
  task: string;
  model: string | null;
  /** The session to continue. */
  resume: string | null;
  /** The user's own flags for the agent. */
  extraArgs: readonly string[];
  /** The task will be sent by the dialogue, which also takes the permission requests. */
  twoWay?: boolean;
  /** The run's record, which exists by the time the command starts and holds the task in `task.txt`. */
  recordDir: string;
  /** Where an agent that keeps its usage out of its stream can write it, for `Translator.usageReport`. */
  usageFile: string;
}

export interface Launch {
  command: string[];
  /** Defaults: a variable that the user has set keeps its value. */
  env?: Record<string, string>;
  /** Written to the worker's stdin, which is then closed. Without it stdin is the null device. */
  stdin?: string;
  /** The session id that the command sets, for an agent that would tell it only at its end. */
  session?: string;
  /** For an agent that is talked to over its stdin. */
  dialogue?: (channel: Channel) => Dialogue;
}

/** Tells one stream's events to a `Narrator`. Throw `InvalidEvent` for an event of the wrong shape. */
export interface Translator {
  translate(event: JsonObject): void;
  /** A message that we wrote to a two-way agent. Not called for a stream that is only being read. */
  sent?(message: JsonObject): void;
  /** The JSON that the agent left in `LaunchRequest.usageFile`, if any. Called just before `finish`. */
  usageReport?(report: JsonObject): void;
  /** The output has ended: the place for a verdict that the agent only implies. */
  finish?(): void;
  /** Whether work is still open that may bring another turn after the verdict. */
  hasBackgroundWork?(): boolean;
}

export class InvalidEvent extends Error {}

/** An event's `type`, without which it is not an event. */
export function eventType(event: JsonObject): string {
  if (typeof event.type !== "string") throw new InvalidEvent();
  return event.type;
}

/** Linux refuses a single argument of 128 KiB. */
const MAX_ARGUMENT_BYTES = 100_000;

/** Whether a task can be passed as a plain argument without being refused or taken for a flag. */
export function fitsArgument(task: string): boolean {
  return !task.startsWith("-") && !task.includes("\0") && new TextEncoder().encode(task).length <= MAX_ARGUMENT_BYTES;
}

/** `[flag, value]`, or nothing when there is no value. */
export function flagWith(flag: string, value: string | null): string[] {
  return value === null ? [] : [flag, value];
}
