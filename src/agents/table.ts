import type { Agent } from "./agent.ts";
import { claude } from "./claude.ts";

export const AGENTS: readonly Agent[] = [
  claude,
];

export const TEXT_FORMAT = "text";
export const FORMATS: readonly string[] = [...AGENTS.map(formatOf), TEXT_FORMAT];

export function formatOf(agent: Agent): string {
  return `${agent.name}-json`;
}

export function agentNamed(name: string | null): Agent | undefined {
  return AGENTS.find((agent) => agent.name === name || agent.aliases?.includes(name ?? ""));
}

export function agentOfFormat(format: string | null): Agent | undefined {
  return AGENTS.find((agent) => formatOf(agent) === format);
}
