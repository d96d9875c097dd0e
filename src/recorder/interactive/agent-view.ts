// What the saved state says of an interactive agent, in the forms that adapters and heartbeats need.

import type { SavedState } from "./saved-state.ts";
import type { AgentView, InteractiveAdapter } from "../../agents/interactive/adapter.ts";
import { DEFAULT_HOOK_AGENT, importAdapter } from "../../agents/adapters.ts";
import type { Header } from "../../model/state/header.ts";
import { recordPath } from "../../store/record/layout.ts";
import type { ProcessId } from "../../base/processes/process-tree.ts";
import type { Heartbeat } from "../../model/health/heartbeat.ts";
import { systemTable } from "../../base/processes/process-table.ts";
import { isSameProcess } from "../../base/processes/lookup.ts";

/** Loads the adapter of a record's agent; null for any other program. A record of 0.1.0 names none. */
export async function loadAdapter({ adapter, speaker }: SavedState): Promise<InteractiveAdapter | null> {
  return await importAdapter(adapter ?? (speaker && DEFAULT_HOOK_AGENT));
}

export function viewAgent({ dir, cwd }: Header, saved: SavedState, terminal: AgentView["terminal"] = null): AgentView {
  const { startedMs, writtenMs } = saved;
  const { pid } = saved.speaker ?? saved.agent;
  return { pid, cwd: cwd ?? "/", folder: recordPath(dir, "agentFiles"), startedMs, writtenMs, terminal };
}

/** What can be done from outside to an agent with this adapter, in a tmux window or not. */
export function listAbilities(adapter: InteractiveAdapter | null, hasWindow: boolean): string[] {
  const works = (way: string = "none"): boolean => way !== "none" && (hasWindow || (way !== "keys" && way !== "paste"));
  const can = { answer: works(adapter?.abilities.answer), send: works(adapter?.abilities.prompt), attach: hasWindow };
  return Object.entries(can).flatMap(([action, isPossible]) => isPossible ? action : []);
}

export function describeStandIn(
  { speaker, pane, can }: SavedState,
  sidecar: ProcessId | null,
): NonNullable<Heartbeat["stand_in"]> {
  const found = speaker && systemTable.get(speaker.pid);
  const hooks_lost = speaker !== null && !isSameProcess(speaker, found);
  return { seat: pane !== null, minder: pane && sidecar, hooks_lost, can, suspended: found?.suspended || undefined };
}
