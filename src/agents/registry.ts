import { TEXT_FORMAT } from "../model/state/run-state.ts";
import { acp } from "./acp/agent.ts";
import type { Agent } from "./agent.ts";
import { claude } from "./claude/agent.ts";
import { codex } from "./codex/agent.ts";
import { copilot } from "./copilot/agent.ts";
import { cursor } from "./cursor/agent.ts";
import { gemini } from "./gemini/agent.ts";
import { grok } from "./grok/agent.ts";
import { opencode } from "./opencode/agent.ts";
import { pi } from "./pi/agent.ts";
import { DEMO_AGENT } from "./demo/demo.ts";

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

/** What `--agent` takes. */
export const AGENT_NAMES: readonly string[] = [...AGENTS.map(({ name }) => name), TEXT_FORMAT, DEMO_AGENT];

export const FORMATS: readonly string[] = [...AGENTS.map(formatName), TEXT_FORMAT];

export function formatName(agent: Agent): string {
  return `${agent.name}-json`;
}

export function findAgent(name: string | null): Agent | undefined {
  const wanted = name?.toLowerCase() ?? "";
  return AGENTS.find((agent) => agent.name === wanted || agent.aliases?.includes(wanted));
}

export function findAgentByFormat(format: string | null): Agent | undefined {
  return AGENTS.find((agent) => formatName(agent) === format);
}
