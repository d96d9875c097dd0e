// The made-up run that `themes preview` draws, as the activity lines that a real one would record.

import type { Header } from "../../model/state/header.ts";
import type { TodoStatus } from "../../model/activity/activity.ts";

const ID = "20260314-061500-5e0c71ab";
const PLAN = ["Read the solver", "Halve the step size", "Run the sweep", "Plot the residuals", "Write up the results"];

export const SAMPLE_HEADER: Header = {
  id: ID,
  agent: "claude",
  project: "solver",
  branch: "main",
  task: "Find out why the solver diverges on fine grids",
  format: "claude-json",
  cwd: "~/solver",
  dir: `~/.agent-stream/runs/${ID}`,
  model_requested: "sonnet",
  model_source: "agent-stream --model",
  ...{ label: null, parent: null, created: null, theme: null, command: null },
};

/** A plan with its first `done` items done and the next one active. */
export function sampleStatuses(done: number, length: number = PLAN.length): TodoStatus[] {
  return Array.from({ length }, (_, at) => at < done ? "done" : at === done ? "active" : "pending");
}

function plan(done: number): string[] {
  return sampleStatuses(done).map((status, at) => `[todo] ${at + 1}/${PLAN.length} ${status} ${PLAN[at]}`);
}

function tools(count: number): string[] {
  return Array.from({ length: count }, () => ["[tool] Bash make", "[done] Bash"]).flat();
}

export const SAMPLE_STREAM: readonly string[] = [
  "[run] claude claude-sonnet-5-5 session 7c41d9e2",
  "[think]",
  "The step size may be too large for the finest grid.",
  "[say]",
  "I will read the solver first, then run the sweep again.",
  ...plan(0),
  "[tool] Read src/solver.py",
  "[done] Read",
  "[tool] Bash make sweep",
  "[error] Bash: exit 2: residual is NaN at step 412",
  "[tool] Edit src/solver.py",
  "[done] Edit",
  "[step] Halving the step size",
  "[note] the cache was rebuilt",
  "[warn] the grid is finer than any that was tested",
  "[wait] permission Bash rm -r build",
  "[asked] 1",
  "[answered] 1 allow",
  "[wait] compacting the conversation is being summarised",
  ...plan(2).slice(0, 3),
  `[todo] 4/5 dropped ${PLAN[3]}`,
  "[stage] 2/3 sweep",
  "[metric] residual=3.2e-7",
  "[metric] rate=1250 steps/s",
  "The sweep converges on every grid.",
  "[run] result success (754000ms, 14 turns)",
];

export interface SampleEnding {
  lines: readonly string[];
  elapsedSeconds: number;
  crash?: string;
}

export const SAMPLE_ENDINGS: readonly SampleEnding[] = [
  {
    elapsedSeconds: 754,
    lines: [
      ...plan(5),
      ...tools(18),
      "[usage] input=182000 output=9400 cost_usd=0.84",
      "[note] summary: The step was too large; the sweep now converges.",
      "[run] result success",
      "[end] success exit 0",
    ],
  },
  {
    elapsedSeconds: 9840,
    lines: [...plan(3), ...tools(31), "[error] Bash: exit 2: residual is NaN at step 412", "[end] failed exit 1"],
  },
  {
    elapsedSeconds: 312,
    lines: [
      ...plan(1),
      ...tools(6),
      "[error] the turn limit was reached",
      "[run] result max_turns (312000ms, 8 turns, 2 denied)",
      "[end] error exit 0",
    ],
  },
  { elapsedSeconds: 95, lines: [...plan(2), ...tools(4), "[end] cancelled exit 130"] },
  { elapsedSeconds: 12, lines: [...tools(1), "[end] exited exit 0"] },
  { elapsedSeconds: 40, lines: [...tools(2), "[end] unknown exit 0"] },
  { elapsedSeconds: 19_300, lines: [...plan(2), ...tools(57)], crash: "The recorder is gone and the run never ended." },
];
