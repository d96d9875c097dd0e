// The agents whose state can be told while they run in a terminal. This is apart from the registry because a hook starts
// for every event, and must load no more than its own agent's adapter.
import type { InteractiveAdapter } from "./interactive/adapter.ts";

/** By the agent's name. Of an agent that has none, only the processes are watched. */
const ADAPTERS = new Map<string, () => Promise<{ adapter: InteractiveAdapter }>>([
  ["claude", () => import("./claude/interactive.ts")],
  ["codex", () => import("./codex/interactive.ts")],
  ["copilot", () => import("./copilot/interactive.ts")],
  ["gemini", () => import("./gemini/interactive.ts")],
  ["opencode", () => import("./opencode/interactive.ts")],
  ["pi", () => import("./pi/interactive.ts")],
]);

export const HOOKED_AGENTS: readonly string[] = [...ADAPTERS.keys()];

/** The agent that a hook is from when it names none. */
export const DEFAULT_HOOK_AGENT = "claude";

/** Loads the adapter of the agent with this name; null when it has none. */
export async function importAdapter(agent: string | null | undefined): Promise<InteractiveAdapter | null> {
  return (await ADAPTERS.get(agent ?? "")?.())?.adapter ?? null;
}
