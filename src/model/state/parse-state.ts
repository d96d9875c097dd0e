import { findDoubts } from "./assurance.ts";
import * as v from "valibot";
import { isObject, tryParse } from "../../base/json/narrow.ts";
import { type RunState, STATE_SCHEMA, stateSchema, TEXT_FORMAT } from "./run-state.ts";
import { readFacts, readFigures } from "../activity/facts.ts";

export type ParsedState = { state: RunState; problem?: undefined } | { state: null; problem: string };

/** Reads the text of a `state.json` from anywhere. `problem` completes the sentence "state.json …". */
export function parseState(json: string): ParsedState {
  const value = tryParse(json);
  if (value === undefined) return { state: null, problem: json.trim() === "" ? "is empty" : "is not valid JSON" };
  if (!isObject(value) || value.schema !== STATE_SCHEMA) {
    return { state: null, problem: `is not in the format ${STATE_SCHEMA}` };
  }
  const parsed = v.safeParse(stateSchema, value, { abortEarly: true });
  if (!parsed.success) {
    const key = (v.getDotPath(parsed.issues[0]) ?? "?").replace(/[^\w.-]/g, "?").slice(0, 60);
    return { state: null, problem: `has a wrong value for "${key}"` };
  }
  const state: RunState = parsed.output;
  // Other writers leave the format out; only their plain-text workers have no agent.
  if (state.format === null && (state.agent === null || state.agent === TEXT_FORMAT)) state.format = "text";
  if (!("turn_end" in value)) addLaterFields(state);
  if (!("doubts" in value)) state.doubts = findDoubts(state);
  return { state };
}

/** Fills the fields that 0.1.0 and other writers lack, from the sentences that hold the same facts. */
function addLaterFields(state: RunState): void {
  const { activity, waiting, outcome, result, last_warning } = state;
  const failed = activity.kind === "error" && readFacts({ kind: "error", text: activity.text ?? "" }).failure;
  // A run is born with an idle activity that has no text; only `[idle]` gives it some.
  state.turn_end = failed ? "failed" : activity.kind === "idle" && activity.text !== null ? "idle" : null;
  state.counts.denials = Number(readFigures(result?.detail ?? "").denials ?? 0);
  const delay = waiting && readFacts({ kind: "wait", reason: waiting.kind, text: waiting.text }).delay_ms;
  if (delay) waiting.delay_ms = Number(delay);
  if (outcome && state.status === "ended") {
    outcome.lost = readFacts({ kind: "warn", text: last_warning ?? "" }).lost ?? null;
  }
}
