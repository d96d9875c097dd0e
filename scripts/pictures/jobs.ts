/** The scripted workers in the pictures. Their projects and words are made up; what is drawn of them is not. */
import type { Job } from "./studio.ts";

type Script = Job["script"];

const SUCCESS = "[run] result success";
const KEEP_WORKING: Script = [0, "$ sleep 600"];

/** A plan whose first `done` items are finished, with the next under way. */
function plan(done: number, ...items: string[]): string[] {
  const status = (at: number): string => at < done ? "done" : at === done ? "active" : "pending";
  return items.map((item, at) => `[todo] ${at + 1}/${items.length} ${status(at)} ${item}`);
}

function steps(done: number, total: number): string[] {
  return plan(done, ...Array.from({ length: total }, (_, at) => `Step ${at + 1}`));
}

function tool(name: string, argument: string, error?: string): string[] {
  return [`[tool] ${name} ${argument}`, error ? `[error] ${name}: ${error}` : `[done] ${name}`];
}

function job(where: string, theme: string, who: string, minutes: number, task: string, script: Script): Job {
  const [project = "", branch = "main"] = where.split(" ");
  const [agent = "", model = ""] = who.split(" ");
  return { id: project, project, branch, theme, agent, model, minutes, task, script };
}

/** One short run for each theme, doing the kind of work that the theme was made for. */
export const PORTRAITS: Job[] = [
  job("calc", "space", "claude opus", 64.3, "Add mean() and get the checks passing", [
    ...["[think]", "An average is one line. The interesting part is the empty list."],
    ...plan(2, "Read the code", "Add mean()", "Run the checks", "Document it"),
    ...tool("Bash", "python3 check.py", "mean([]): division by zero"),
    "[wait] retry 1/10 in 561ms: 529 overloaded",
    ...tool("Edit", "calc.py"),
    "[metric] passing=4 checks",
    ...["[todo] 3/4 done Run the checks", "[todo] 4/4 done Document it"],
    ...[0, "[note] summary: mean() is in, and all 4 checks pass", SUCCESS],
  ]),
  job("ranker sweep", "observatory", "codex gpt-5", 432, "Train overnight and keep the best checkpoint", [
    ...plan(2, "Clean the data", "Tokenise", "Train for 40 epochs", "Evaluate"),
    "[stage] 2/3 train",
    ...tool("Shell", "python train.py --epochs 40"),
    ...["[metric] loss=0.412", "[metric] throughput=1840 tok/s"],
    ...["[think]", "Validation loss flattens after epoch 31. Keep that one."],
    ...["[todo] 3/4 done Train for 40 epochs", "[todo] 4/4 done Evaluate"],
    ...[0, "[note] summary: epoch 31 is best, with recall up 4 points", SUCCESS],
  ]),
  job("billing ledger", "blueprint", "gemini pro", 18.7, "Plan the move to a double-entry ledger", [
    ...plan(2, "Survey the schema", "List the invariants", "Draft the migration", "Plan the rollback"),
    ...tool("Read", "db/refunds.sql", "no such file"),
    ...["[think]", "Refunds live in the orders table, so they have to move first."],
    ...tool("Write", "docs/ledger.md"),
    "[warn] 212 orders have no currency",
    ...["[todo] 3/4 done Draft the migration", "[todo] 4/4 done Plan the rollback"],
    ...[0, "[note] summary: three migrations, each reversible", SUCCESS],
  ]),
  job("briefing", "radio", "claude sonnet", 6.2, "Tell me what happened overnight", [
    ...plan(2, "Merged work", "Open incidents", "Today's reviews", "Weather"),
    ...tool("Bash", "git log --since=yesterday"),
    ...["[think]", "Lead with the outage; the rest can wait for coffee."],
    ...["[say]", "Good morning. Search was down for nine minutes, and is back."],
    "[metric] merged=14 changes",
    ...["[todo] 3/4 done Today's reviews", "[todo] 4/4 done Weather"],
    ...[0, "[note] summary: one outage, 14 merges, 2 reviews for you", SUCCESS],
  ]),
  job("installer release", "bottling", "copilot auto", 12.4, "Build, sign and check version 2.4", [
    ...plan(2, "Bump the version", "Build six targets", "Sign", "Smoke-test"),
    "[stage] 3/4 sign",
    ...tool("bash", "make sign"),
    "[metric] size=31.6 MB",
    ...tool("bash", "make smoke", "arm64: libssl.so.3 not found"),
    ...["[todo] 3/4 done Sign", "[todo] 4/4 active Smoke-test"],
    ...[0, "[note] summary: five targets pass; arm64 does not start", "$ exit 1"],
  ]),
];

function epochs(from: number, to: number): string[] {
  return Array.from({ length: to - from }, (_, at) => from + at).flatMap((epoch) => [
    `[metric] loss=${(0.38 + 2.1 * Math.exp(-epoch / 11) + 0.02 * Math.sin(epoch * 2.3)).toFixed(3)}`,
    `[metric] recall=${(91 - 44 * Math.exp(-epoch / 14) + 1.5 * Math.sin(epoch * 1.7)).toFixed(1)} %`,
    `[metric] throughput=${Math.round(1800 + 70 * Math.sin(epoch * 0.9) + 50 * Math.sin(epoch * 2.9))} tok/s`,
  ]);
}

export const LONG_JOB: Job = job("ranker sweep", "observatory", "codex gpt-5", 312, "Train overnight", [
  ...[
    "[stage] 1/5 clean",
    288,
    "[stage] 2/5 tokenise",
    241,
    "[stage] 3/5 tune",
    163,
    "[stage] 4/5 train",
    ...epochs(0, 39),
    0,
  ],
  ...plan(3, "Clean the data", "Tokenise", "Pick a learning rate", "Train for 60 epochs", "Evaluate"),
  ...tool("Shell", "python evaluate.py --checkpoint 39"),
  ...["[think]", "Loss is still falling and recall has not turned over. Let it run."],
  ...epochs(39, 40),
  ...["[step] epoch 40 of 60", "$ sleep 600"],
]);

/** Its recorder is killed before the picture is taken. */
export const CRASHING_JOB: Job = job("importer csv", "bottling", "opencode opus", 47, "Import the archive", [
  ...steps(2, 6),
  // A crash is dated by the last heartbeat.
  ...[0, "[tool] bash python load.py --all", "$ sleep 2.5", ...KEEP_WORKING],
]);

export const FLEET: Job[] = [
  LONG_JOB,
  CRASHING_JOB,
  job("billing ledger", "blueprint", "claude opus", 26.5, "Migrate the ledger", [
    ...[...steps(3, 5), 12, "[wait] permission: Bash make migrate", ...KEEP_WORKING],
  ]),
  {
    ...job("mobile upgrade", "space", "gemini pro", 73, "Upgrade the toolchain", [
      ...[...steps(1, 4), 0, "[tool] Shell pod install", "$ sleep 600"],
    ]),
    flags: ["--stall-after", "8s"],
  },
  job("calc", "space", "claude opus", 3.2, "Add mean()", [
    ...steps(2, 5),
    0,
    "[step] Running the checks",
    ...KEEP_WORKING,
  ]),
  job("search cache", "space", "codex gpt-5", 41.1, "Cache the hot queries", [
    ...[...steps(5, 7), 0, "[step] Measuring the hit rate", ...KEEP_WORKING],
  ]),
  job("handbook", "blueprint", "pi sonnet", 14.8, "Rewrite on-call guide", [
    ...[...steps(1, 6), 0, "[step] Drafting the escalation page", ...KEEP_WORKING],
  ]),
  job("podcast notes", "radio", "copilot auto", 8.4, "Write the show notes", [
    ...[...steps(2, 3), 0, "[step] Checking the quotations", ...KEEP_WORKING],
  ]),
  job("installer v2.4", "bottling", "copilot auto", 32.4, "Build version 2.4", [
    ...[...steps(3, 4), 20, ...tool("bash", "make smoke", "arm64: libssl.so.3 not found"), "$ exit 1"],
  ]),
  job("briefing", "radio", "claude sonnet", 21.2, "Morning briefing", [
    ...[...steps(4, 4), 15, "[note] summary: one outage, 14 merges, 2 reviews for you", SUCCESS],
  ]),
  job("website fonts", "space", "cursor auto", 94, "Self-host the fonts", [
    ...[...steps(3, 3), 56, "[note] summary: first paint is 300 ms sooner", SUCCESS],
  ]),
];
