import { addTasks } from "../../../actions/queue/add.ts";
import {
  clearQueue,
  lookAtQueue,
  pauseQueue,
  type QueueOverview,
  resumeQueue,
  untilServerHasActed,
  waitForQueue,
} from "../../../actions/queue/control.ts";
import { addRemotely, waitRemotely } from "../../../actions/queue/remote.ts";
import { notOneOf, quoted, UserError } from "../../../base/os/errors.ts";
import { print, printProblem } from "../../../base/os/stdio.ts";
import { inertJson, sanitise, truncateLine } from "../../../base/text/sanitise.ts";
import { plural } from "../../../base/text/units.ts";
import { entryJson } from "../../../monitor/entry.ts";
import type { Machine } from "../../../monitor/machine.ts";
import { describeCap, reporting } from "../../../recorder/headless/caps.ts";
import { budgetNotice } from "../budget-notice.ts";
import { queueSummary } from "../../cards/queue-summary.ts";
import { stdoutContext } from "../../pane/choose-context.ts";
import { type Command, defineCommand, type Flags } from "../command.ts";
import { asArguments } from "../launch-options.ts";
import { tableWidth } from "../overview.ts";
import { tasksFrom } from "../queue-tasks.ts";
import { boardFor, splitMachine } from "../run-operand.ts";
import { RUN_OPTIONS, specFrom } from "../run-options.ts";
import { countFlag, dollarsFlag, durationFlag } from "../values.ts";
import { commandsFromAfar } from "../../../monitor/advice.ts";

const { interactive: _interactive, detach: _detach, check: _check, id: _id, dir: _dir, ...TASK_FLAGS } = RUN_OPTIONS;

const OPTIONS = {
  jobs: { value: "N", help: "add, resume: run at most this many tasks at once (default: 2; remembered)" },
  budget: {
    value: "USD",
    help: "add: start no more of these tasks once they have cost this; resume: a new total, or none",
  },
  after: { value: "RUN", help: "add: start these tasks only once that run is done" },
  "task-list": { value: "FILE", help: 'add: read tasks from JSON, [{"name", "task"}, ...]; - is stdin' },
  json: { help: "Print {jobs, paused, served, budgets, tasks}, with the tasks as in `list --json`" },
  ...TASK_FLAGS,
  on: { value: "MACHINE", help: "Use the queue of a machine of the board; --cwd is then a folder there" },
} as const;

type QueueFlags = Flags<typeof OPTIONS>;

/** The flags that each action takes, beside --on and --board. */
const ACTIONS: Record<string, readonly string[]> = {
  add: Object.keys(OPTIONS).filter((flag) => flag !== "json"),
  show: ["json"],
  pause: [],
  resume: ["jobs", "budget"],
  clear: [],
  wait: ["timeout", "json"],
};

export const command: Command = defineCommand({
  usage: "[add FILE... | pause | resume | clear | wait] [-- COMMAND...]",
  operands: [0, Infinity],
  takesWorker: true,
  options: OPTIONS,
  details: [
    "add makes each file a queued run, named after it, prints their ids and returns. It takes the options of run.",
    "pause starts no more tasks, and resume carries on. clear cancels those that wait. Running tasks go on.",
    "wait returns when all have ended or one needs a person, with the exit statuses of `agent-stream wait`.",
  ].join("\n"),
  suggest: (operands) => operands.length === 0 ? Object.keys(ACTIONS) : [],
  examples: [
    'agent-stream queue add --agent claude --worktree --verify "npm test" --budget 20 tasks/*.md',
    'agent-stream queue add --agent codex --after docs --task "review the new docs"',
    "agent-stream queue",
  ],
  async run({ flags, operands: [action = "show", ...files], worker }) {
    if (!Object.hasOwn(ACTIONS, action)) throw notOneOf("queue action", action, Object.keys(ACTIONS));
    const stray = Object.keys(flags).find((flag) => !["on", "board", ...ACTIONS[action]!].includes(flag));
    if (stray) throw new UserError(`queue ${action} has no --${stray}. See \`agent-stream help queue\`.`);
    const extra = action === "add" ? undefined : files[0] ?? worker[0];
    if (extra !== undefined) {
      throw new UserError(
        `queue ${action} is for the whole queue, so ${
          quoted(extra)
        } is out of place. \`stop\` and \`wait\` take one task.`,
      );
    }
    const board = flags.on === undefined ? null : await boardFor(flags.board);
    const machine = board?.machine(board.config(flags.on!), false);
    try {
      if (action === "add") return await add(flags, files, worker, machine);
      return await (machine?.remote ? relay(machine, action, flags) : control(action, flags));
    } finally {
      await machine?.close();
    }
  },
});

function jobsFlag({ jobs }: QueueFlags): number | undefined {
  if (countFlag("jobs", jobs) === 0) {
    throw new UserError("--jobs must be 1 or more. `agent-stream queue pause` starts none.");
  }
  return countFlag("jobs", jobs);
}

async function add(
  flags: QueueFlags,
  files: string[],
  worker: string[],
  machine: Machine | undefined,
): Promise<number> {
  const batch = { jobs: jobsFlag(flags), budget: dollarsFlag("budget", flags.budget), after: flags.after };
  const options = specFrom(flags, worker);
  const tasks = await tasksFrom(flags, files, worker.length > 0);
  const place = machine ? `${machine.name}:` : "";
  const after = place && batch.after?.startsWith(place) ? batch.after.slice(place.length) : batch.after;
  if (after !== undefined && splitMachine(after)) {
    throw new UserError(
      `--after ${quoted(after)} is on another machine, and a queue sees only its own. Add the tasks there with --on.`,
    );
  }
  if (machine?.remote) {
    const passedOn = asArguments(
      { ...flags, ...after && { after } },
      "on",
      "board",
      "task",
      "task-file",
      "task-list",
      "cwd",
      "name",
    );
    const { stdout, warning } = await addRemotely(machine, tasks, options, passedOn);
    if (warning) await printProblem(`${machine.name}: ${warning}`);
    await print(stdout.split("\n").filter(Boolean).map((id) => `${place}${truncateLine(id, 200)}\n`).join(""));
    return 0;
  }
  const { runs, queue, format, caps } = await addTasks(tasks, options, { ...batch, after });
  await untilServerHasActed();
  await print(runs.map(({ id }) => `${place}${id}\n`).join(""));
  for (const cap of caps) await printProblem(describeCap(cap));
  if (batch.budget !== undefined) {
    await printProblem(budgetNotice(batch.budget, reporting(format, "cost"), reporting(format, "tokens")));
  }
  if (queue.pause) await printProblem(`${truncateLine(queue.pause.reason, 400)}.`);
  else if (Deno.stderr.isTerminal()) {
    await printProblem(
      `queued ${plural(runs.length, "task")}, to run ${queue.jobs} at a time. \`agent-stream queue\` shows them.`,
    );
  }
  return 0;
}

async function control(action: string, flags: QueueFlags): Promise<number> {
  if (action === "clear") {
    await print(`cancelled ${plural(await clearQueue(), "waiting task")}\n`);
    return 0;
  }
  if (action === "wait") {
    const { exit, overview } = await waitForQueue(durationFlag("timeout", flags.timeout));
    await show(overview, flags);
    return exit;
  }
  if (action === "pause") await pauseQueue();
  if (action === "resume") {
    await resumeQueue({
      jobs: jobsFlag(flags),
      budget: flags.budget === "none" ? null : dollarsFlag("budget", flags.budget),
    });
  }
  const overview = await lookAtQueue();
  await (action === "show" ? show(overview, flags) : print(`${queueSummary(overview).join("\n")}\n`));
  return 0;
}

async function show(overview: QueueOverview, { json }: QueueFlags): Promise<void> {
  const { jobs, pause, served, budgets, tasks } = overview;
  if (json) {
    const head = inertJson({ jobs, paused: pause?.reason ?? null, served, budgets }).slice(0, -1);
    return await print(`${head},"tasks":[${tasks.map((task) => `\n${entryJson(task)}`).join(",")}]}\n`);
  }
  await print(`${queueSummary(overview).join("\n")}\n`);
  if (tasks.length === 0) return await print("Add to it with: `agent-stream queue add --agent claude FILE...`\n");
  const { printedTable } = await import("../../watch/printed-table.ts");
  await print(`\n${printedTable(tasks, { ...stdoutContext(), width: tableWidth(), now: Date.now() })}`);
}

async function relay(machine: Machine, action: string, flags: QueueFlags): Promise<number> {
  const passedOn = asArguments(flags, "on", "board", "timeout");
  const { code, stdout, stderr } = action === "wait"
    ? await waitRemotely(machine, passedOn, durationFlag("timeout", flags.timeout))
    : await machine.remote!.run(["queue", action, ...passedOn]);
  await print(flags.json ? sanitise(stdout) : commandsFromAfar(sanitise(stdout), machine));
  const warning = commandsFromAfar(truncateLine(stderr.replace(/^agent-stream: /, ""), 1000), machine);
  if (stderr) await printProblem(`${machine.name}: ${warning}`);
  return code;
}
