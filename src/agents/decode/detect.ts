import type { Agent } from "../agent.ts";
import { AGENTS, formatName } from "../registry.ts";
import type { JsonObject } from "../../base/json/narrow.ts";
import { Narrator } from "../narrator/narrator.ts";

/** The agent that alone could have written an event. */
export function detectAgent(event: JsonObject): Agent | undefined {
  return AGENTS.find((agent) => agent.recognises(event));
}

/** Finds an event's author or, failing certainty, the first agent for which it starts or ends a run. */
export function guessAgent(event: JsonObject): Agent | undefined {
  return detectAgent(event) ?? AGENTS.find((agent) => readsAs(agent, event) !== null);
}

/** Whether an event, taken alone, starts or ends a run of this agent. */
export function readsAs(agent: Agent, event: JsonObject): "start" | "verdict" | null {
  const out = new Narrator(agent.name);
  try {
    agent.translator(out).translate(event);
  } catch {
    return null;
  }
  if (out.verdict !== null) return "verdict";
  return out.take().some(({ kind }) => kind === "start") ? "start" : null;
}

export function describePlainText(expected: Agent): string {
  return `this looks like plain text, not ${formatName(expected)}: ask the agent for JSON, or use --format text`;
}

export function describeWrongFormat(given: string, author: Agent): string {
  return `this looks like ${formatName(author)}, not ${given}`;
}
