import { selfCommand } from "../../base/os/self.ts";

/** `run --agent demo` runs this program again as the worker, so the replay goes through the real pipeline. */
export const DEMO = {
  agent: "demo",
  options: (): { format: string; task: string; project: string; command: string[] } => ({
    format: "claude-json",
    task: "Replay a recorded run, changing nothing",
    project: "tour",
    command: [...selfCommand(), "demo-worker"],
  }),
} as const;
