import { TEXT_FORMAT } from "../state/run-state.ts";
import { acp } from "./acp.ts";
import type { Agent } from "./agent.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import { grok } from "./grok.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";

export const AGENTS: readonly Agent[] = [
  claude,
  codex,
  gemini,
  copilot,
  opencode,
  pi,
  cursor,
  grok,
  acp,
];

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
