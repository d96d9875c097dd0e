// The keys that steer a run, and their hints.
import type { RunEntry } from "../../../monitor/entry.ts";
import { runArguments } from "../../../monitor/requests.ts";
import type { Hint } from "../screen-rows.ts";
import { isInteractive } from "../../../model/state/run-state.ts";
import { availableActions, isAvailable } from "../../../actions/available-actions.ts";

export const ANSWER_KEY = "A";
export const PEEK_KEY = "P";
const STOP_KEY = "X";
const SEND_KEY = "S";
const ATTACH_KEY = "T";
const MERGE_KEY = "M";
const DISCARD_KEY = "R";

export type Wish = "merge" | "discard" | "answer" | "stop" | "send" | "peek" | "attach";

export const WISHES: ReadonlyMap<string, Wish> = new Map([
  [ANSWER_KEY, "answer"],
  [STOP_KEY, "stop"],
  [SEND_KEY, "send"],
  [PEEK_KEY, "peek"],
  [ATTACH_KEY, "attach"],
  [MERGE_KEY, "merge"],
  [DISCARD_KEY, "discard"],
]);

/** Whether the watcher can do it. A headless run's `send` starts a new run, which is left to the command. */
export function isOffered(entry: RunEntry | null, wish: Wish): boolean {
  return entry !== null && isAvailable(entry, wish) && (wish !== "send" || isInteractive(entry.state));
}

export function sendHints(entry: RunEntry | null): Hint[] {
  return isOffered(entry, "send") ? [[SEND_KEY, "send"]] : [];
}

export function attachHints(entry: RunEntry | null): Hint[] {
  return isOffered(entry, "attach") ? [[ATTACH_KEY, "attach"]] : [];
}

/** The keys that only an interactive agent has. */
export function interactiveHints(entry: RunEntry | null): Hint[] {
  const peek: Hint[] = isOffered(entry, "peek") ? [[PEEK_KEY, "peek"]] : [];
  return [...sendHints(entry), ...peek, ...attachHints(entry)];
}

export function answerHints(entry: RunEntry | null): Hint[] {
  return entry && isAvailable(entry, "answer") ? [[ANSWER_KEY, "answer"]] : [];
}

export function stopHints(entry: RunEntry | null): Hint[] {
  return entry && isAvailable(entry, "stop") ? [[STOP_KEY, entry.open ? "stop" : "clean up"]] : [];
}

export function mergeHints(entry: RunEntry | null): Hint[] {
  return isOffered(entry, "merge") ? [[MERGE_KEY, "merge"], [DISCARD_KEY, "discard"]] : [];
}

/** Why a key did nothing. */
export function whyUnavailable(entry: RunEntry, wish: Wish): string {
  if (wish === "merge" || wish === "discard") {
    const verdict = availableActions(entry)[wish];
    return `Nothing to ${wish}${verdict.ok ? "." : `: ${verdict.message}`}`;
  }
  const nothing = `nothing to ${
    { answer: "answer", stop: "stop", send: "send to", peek: "peek at", attach: "attach to" }[wish]
  }`;
  if (entry.kind !== "run" || !entry.snapshot) return `This is not a recorded run, so there is ${nothing}.`;
  if (entry.health === "offline") return "Its machine does not answer, so the run is out of reach.";
  const there = `in its own terminal${isOffered(entry, "attach") ? `: ${ATTACH_KEY} goes there` : ""}.`;
  if (wish === "answer" && entry.health === "blocked") {
    return `Answer this run ${there}${isInteractive(entry.state) ? "" : " Only --permission ask passes requests on."}`;
  }
  if (wish === "send" && isAvailable(entry, wish)) {
    return `This run is headless. \`agent-stream send ${runArguments(entry)} TEXT\` continues it.`;
  }
  if (wish === "answer" || wish === "stop" || !entry.open) {
    return `The run is ${entry.health}, and there is ${nothing}.`;
  }
  if (!isInteractive(entry.state)) return `This run is headless, so there is ${nothing}.`;
  if (wish !== "send") return `It was started outside tmux, so there is ${nothing}.`;
  return ["idle", "working", "failed"].includes(entry.health)
    ? `This agent takes prompts only ${there}`
    : `The run is ${entry.health}, and a prompt could answer a dialog.`;
}
