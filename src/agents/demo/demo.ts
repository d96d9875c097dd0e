import type { RunSpec } from "../../model/run-spec.ts";
import { selfCommand } from "../../base/os/self.ts";

export const DEMO_AGENT = "demo";

export function isDemo(agent: string | null | undefined): boolean {
  return agent?.toLowerCase() === DEMO_AGENT;
}

/** Fills in a run of the demo. Its worker is this program again, so the replay goes through the real pipeline. */
export function withDemo(spec: RunSpec): RunSpec {
  if (!isDemo(spec.agent) || spec.command?.length) return spec;
  const task = "Replay a recorded run, changing nothing";
  return { ...spec, format: "claude-json", task, project: "tour", command: [...selfCommand(), "demo-worker"] };
}
