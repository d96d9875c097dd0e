// The parts of OpenCode's messages, and its errors, which are the same in a headless run and in a terminal.
import { patchedPaths } from "../narrator/edits.ts";
import { asNumber, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { planFromTool } from "../narrator/plan.ts";
import { sumKnown } from "../narrator/usage-meter.ts";

/** Why a model stopped, for the reasons that end a run. After `tool-calls`, OpenCode asks the model again. */
export const FINAL_REASONS: ReadonlyMap<string, string> = new Map([
  ["stop", "success"],
  ["length", "max_tokens"],
  ["content-filter", "refusal"],
  ["error", "api_error"],
]);

export function isPlanCall(name: string, input: unknown): boolean {
  return Boolean(planFromTool(name, input)) || /^todo(write|read)$/.test(name);
}

/** Whether a call's `state` says that a person refused it. */
export function wasRejected({ status, error, metadata }: JsonObject): boolean {
  return status === "error" && asObject(metadata).interrupted !== true &&
    /^(Error: )?The user (rejected|dismissed)/.test(asString(error) ?? "");
}

/** Tells how a call ended, if its `state` says that it has. */
export function narrateCallEnd(out: Narrator, id: string | null, name: string, state: JsonObject): void {
  const metadata = asObject(state.metadata);
  if (state.status === "error") {
    return metadata.interrupted === true ? out.toolInterrupted(id) : out.toolFailed(id, state.error);
  }
  if (state.status !== "completed") return;
  // "Completed" only means that the tool returned. `exit` is null for a command that was killed or timed out.
  if (metadata.exit !== undefined && metadata.exit !== 0) {
    const ending = asNumber(metadata.exit) === null ? "killed" : `exit ${metadata.exit}`;
    return out.toolFailed(id, [`${ending}:`, state.output]);
  }
  // A call with bad arguments, or to a tool that does not exist, is handed to a tool of this name.
  if (name === "invalid") return out.toolFailed(id, state.output);
  const plan = planFromTool(name, state.input);
  if (plan) out.plan(plan);
  out.toolSucceeded(id, patchedPaths(state.input));
}

/** Counts a `step-finish` part. A subagent's says nothing of the main conversation's context. */
export function addUsage(out: Narrator, part: JsonObject, { isSubagent = false } = {}): void {
  const tokens = asObject(part.tokens);
  const cache = asObject(tokens.cache);
  const input = sumKnown(tokens.input, cache.read, cache.write);
  // Releases differ on whether `output` includes reasoning; the total tells.
  const reasoningIncluded = tokens.total === sumKnown(input, tokens.output);
  const output = sumKnown(tokens.output, reasoningIncluded ? null : tokens.reasoning);
  // A model whose price is unknown is said to cost 0.
  out.usage.add({ input, output, cached: cache.read, cost_usd: part.cost || null });
  if (!isSubagent) out.usage.set({ context_used: input || null });
}

/** An error's name and words, and how to tell of it as a failure. */
export function readError(error: unknown): { name: unknown; text: string; subtype: string; cause: unknown } {
  const { name, data, message } = asObject(error);
  const text = firstText(asObject(data).message, message, name, error) ?? "unknown error";
  if (name === "ProviderAuthError") {
    return { name, text, subtype: "auth", cause: `${text} (try \`opencode auth login\`)` };
  }
  const cause = [asNumber(asObject(data).statusCode), text];
  if (/^Unexpected server error/.test(text)) cause.push("An unknown model gives this; see `opencode models`.");
  return { name, text, subtype: name === "APIError" ? "api_error" : "error", cause };
}
