/** Records as another program, or an earlier day, would have left them. */
import assert from "node:assert/strict";
import type { Sandbox } from "../support/cli.ts";

export const HOUR = 3_600_000;

export function openState(id: string, changes: object = {}) {
  const started_at = new Date().toISOString();
  return { schema: "agent-stream/state/1", id, status: "running", agent: "claude", started_at, ...changes };
}

export function endedState(id: string, kind: string, agoMs = 0, changes: object = {}) {
  const at = new Date(Date.now() - agoMs).toISOString();
  const outcome = { kind, exit: kind === "failed" ? 1 : 0, capture: "complete" };
  return openState(id, { status: "ended", started_at: at, ended_at: at, outcome, ...changes });
}

/** Writes a record's state.json, last changed this long ago. */
export function plant(box: Sandbox, id: string, state: object | string, agoMs = 0): string {
  const path = box.write(box.record(id, "state.json"), typeof state === "string" ? state : JSON.stringify(state));
  Deno.utimeSync(path, new Date(), new Date(Date.now() - agoMs));
  return path;
}

export interface Listed {
  id: string;
  health: string;
  reason: string;
  needs_person: boolean;
  state: Record<string, unknown> | null;
}

export async function listed(box: Sandbox, ...flags: string[]): Promise<Listed[]> {
  const { code, stdout, stderr } = await box.run(["list", "--json", ...flags]);
  assert.deepEqual([code, stderr], [0, ""]);
  return JSON.parse(stdout);
}
