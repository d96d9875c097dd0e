// A run's health as OSC 7501, the Program Status Protocol, from which a terminal can mark its tab.
import type { Env } from "../../base/text/capabilities.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import type { Health } from "../../model/health/health.ts";
import type { RunState } from "../../model/state/run-state.ts";

/** The protocol has fewer states than we have healths. No alarm gets a calm one, and the message names the health. */
const STATES: Record<Health, "idle" | "working" | "done" | "blocked" | "error" | "clear"> = {
  blocked: "blocked",
  stalled: "blocked",
  offline: "blocked",
  crashed: "error",
  failed: "error",
  unconfirmed: "error",
  unknown: "clear",
  working: "working",
  limited: "idle",
  idle: "idle",
  queued: "idle",
  cancelled: "idle",
  done: "done",
};

export const CLEAR_STATUS: string = sequence(["state=clear"]);

/** The Linux console prints a part of any such sequence that it does not know. */
export function takesProgramStatus({ TERM }: Env, isTerminal: boolean): boolean {
  return isTerminal && Boolean(TERM) && TERM !== "dumb" && TERM !== "linux";
}

export function programStatus(health: Health, reason: string, state: RunState | null): string {
  if (STATES[health] === "clear") return CLEAR_STATUS;
  const asked = health === "blocked" ? state?.requests[0]?.kind : undefined;
  const message = new TextEncoder().encode(truncateLine(`${health}: ${reason}`, 300));
  return sequence([
    `state=${STATES[health]}`,
    "app=agent-stream",
    ...asked ? [`kind=${asked === "input" ? "question" : asked}`] : [],
    // Only changes of health are reported, so the reason for `working` would soon be out of date.
    ...health === "working" ? [] : [`msg=${btoa(String.fromCharCode(...message))}`],
  ]);
}

function sequence(pairs: string[]): string {
  return `\x1b]7501;${pairs.join(":")}\x1b\\`;
}
