import { selfCommand } from "../system/self.ts";

/** `run --agent demo` runs this program again as the worker, so the replay goes through the real pipeline. */
export const DEMO = {
  agent: "demo",
  options: (): { format: string; task: string; project: string; command: string[] } => ({
    format: "claude-json",
    task: "Demo: a replay of a recorded Claude Code run. No agent runs and no file is changed.",
    project: "demo",
    command: [...selfCommand(), "demo-worker"],
  }),
} as const;
