// The caps on what one run may use: how well each can be kept, and whether one has been passed.

import type { Agent, Reporting } from "../../agents/agent.ts";
import { findAgentByFormat } from "../../agents/registry.ts";
import { formatCost } from "../../base/text/units.ts";
import type { Usage } from "../../model/activity/activity.ts";
import type { RunSpec } from "../../model/run-spec.ts";
import type { RunState } from "../../model/state/run-state.ts";

export interface Cap {
  flag: "--max-cost" | "--max-tokens";
  figure: keyof Agent["reports"];
  limit: number;
  /** When the figure can be held against the limit. */
  checked: Reporting | "by the agent";
}

/** When a format tells a figure. Plain text does only if its program prints `[usage]` lines. */
export function reporting(format: string, figure: Cap["figure"]): Reporting {
  return findAgentByFormat(format)?.reports[figure] ?? "perhaps";
}

/** `ownCostCap` is whether the agent's command has been given the cap on cost. */
export function capsOf({ maxCost, maxTokens }: RunSpec, format: string, ownCostCap: boolean): Cap[] {
  const caps: Cap[] = [];
  if (maxCost !== undefined) {
    const checked = ownCostCap ? "by the agent" : reporting(format, "cost");
    caps.push({ flag: "--max-cost", figure: "cost", limit: maxCost, checked });
  }
  if (maxTokens !== undefined) {
    caps.push({ flag: "--max-tokens", figure: "tokens", limit: maxTokens, checked: reporting(format, "tokens") });
  }
  return caps;
}

/** What a cap is worth with this agent, to be said before it starts. */
export function describeCap(cap: Cap): string {
  const { figure } = cap;
  const worth = {
    "by the agent": "is enforced as it goes, by the agent itself, and can be passed by one step",
    "each step": "is enforced as it goes, and can be passed by one step",
    "at the end": `is checked only at the end of each try, when this agent reports its ${figure}`,
    perhaps: `cannot be known to hold: it is enforced only if and when this program reports its ${figure}`,
    never: `cannot be enforced: this agent's ${figure} cannot be known. --timeout does limit it`,
  }[cap.checked];
  return `${cap.flag} ${amount(cap, cap.limit)} ${worth}.`;
}

/** Why the run has failed, if it has passed a cap. */
export function passedCap(caps: readonly Cap[], { usage, result }: RunState): string | null {
  for (const cap of caps) {
    const used = usedOf(cap, usage);
    // An agent gives up on reaching its own cap exactly.
    const gaveUp = cap.checked === "by the agent" && result?.kind === "error" && used === cap.limit;
    if (used !== null && (used > cap.limit + 1e-9 || gaveUp)) {
      return `It reached its ${cap.flag} of ${amount(cap, cap.limit)}, having used ${amount(cap, used)}`;
    }
  }
  return null;
}

/** A warning for each cap whose figure is missing, or known only in part. Until the end, only if that is a surprise. */
export function uncheckedCaps(caps: readonly Cap[], { usage, usage_lacks }: RunState, hasEnded: boolean): string[] {
  return caps.flatMap((cap) => {
    if (usedOf(cap, usage) !== null) {
      return usage_lacks ? [`${cap.flag} is checked against too low a figure, which lacks ${usage_lacks}`] : [];
    }
    const isDue = hasEnded || (cap.checked === "each step" && Boolean(usage?.output));
    return isDue ? [`${cap.flag} could not be checked: the agent has reported no ${cap.figure}`] : [];
  });
}

function usedOf({ figure }: Cap, usage: Usage | null): number | null {
  if (figure === "cost") return usage?.cost_usd ?? null;
  const { input, output } = usage ?? {};
  return input === undefined && output === undefined ? null : (input ?? 0) + (output ?? 0);
}

/** Not rounded, or a small overshoot would read as the limit itself. */
function amount({ figure }: Cap, value: number): string {
  if (figure === "tokens") return String(value);
  const exact = Number(value.toFixed(6));
  return exact === Number(value.toFixed(2)) ? formatCost(exact) : `$${exact}`;
}
