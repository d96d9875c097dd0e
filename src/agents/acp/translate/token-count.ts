import { asNumber, asObject, type JsonObject } from "../../../base/json/narrow.ts";
import { sumKnown, type UsageMeter } from "../../narrator/usage-meter.ts";
import type { AcpConnection } from "./connection.ts";

/** Counts a `usage_update`: how full the context is, and what the whole session has cost. */
export function countContext(update: JsonObject, meter: UsageMeter): void {
  // OpenCode reports zeros after a cancel, whatever was spent.
  if (update.used === 0) return;
  meter.set({ context_used: update.used, context_size: update.size });
  const { amount, currency } = asObject(update.cost);
  if (currency === "USD") meter.setForSession({ cost_usd: amount });
}

/** Counts the `usage` that ends a turn. Returns the turn's total, when it is known. */
export function countTurn(
  usage: JsonObject,
  meter: UsageMeter,
  connection: AcpConnection,
  usedTools: boolean,
): number | null {
  // OpenCode counts only the last request to the model, which is the whole turn only if there was no other.
  if (usage.totalTokens === 0 || (connection.dialect === "opencode" && usedTools)) return null;
  const input = asNumber(usage.inputTokens);
  const output = asNumber(usage.outputTokens);
  const excluded = countExcluded(usage, connection);
  const report = {
    input: input === null ? null : input + excluded.cached,
    output: output === null ? null : output + excluded.thought,
    cached: usage.cachedReadTokens,
  };
  // Copilot's figures run on from one prompt to the next.
  if (connection.dialect === "copilot") meter.set(report);
  else meter.add(report);
  return asNumber(usage.totalTokens);
}

/** Counts the cached tokens that `inputTokens` leaves out, and the thought that `outputTokens` does. Agents differ. */
function countExcluded(usage: JsonObject, { dialect }: AcpConnection): { cached: number; thought: number } {
  const cacheIsInput = dialect === "gemini" || dialect === "copilot";
  const cached = cacheIsInput ? 0 : sumKnown(usage.cachedReadTokens, usage.cachedWriteTokens) ?? 0;
  const thought = asNumber(usage.thoughtTokens) ?? 0;
  // What the total has beyond input and output gives it away.
  const rest = (asNumber(usage.totalTokens) ?? Infinity) - (sumKnown(usage.inputTokens, usage.outputTokens) ?? 0);
  if (rest >= cached + thought) return { cached, thought };
  if (rest >= cached && rest !== thought) return { cached, thought: 0 };
  return { cached: 0, thought: rest >= thought ? thought : 0 };
}
