import { type MergeOptions, mergeRuns, unmergedRuns } from "../../../actions/work/merge.ts";
import { UserError } from "../../../base/os/errors.ts";
import { SIGNAL_EXITS } from "../../../base/os/programs.ts";
import { print, printProblem } from "../../../base/os/stdio.ts";
import { inertJson } from "../../../base/text/sanitise.ts";
import type { RunEntry } from "../../../monitor/entry.ts";
import { describeMerge, describeMergeProgress, mergeLabel } from "../../cards/merge-results.ts";
import { type Command, defineCommand } from "../command.ts";
import { BOARD_OPTION, openRun } from "../run-operand.ts";
import { durationFlag } from "../values.ts";

export const command: Command = defineCommand({
  usage: "RUN...",
  operands: [0, Infinity],
  options: {
    verified: { help: "Merge every run of this repository whose check passed, oldest first" },
    "dry-run": { help: "Only predict conflicts, with the branch and between the runs" },
    verify: { value: "COMMAND", help: "Check each merged result with this, in place of the run's own check" },
    timeout: { value: "DURATION", help: "Fail a check that takes longer (default: the run's --timeout, or 30m)" },
    json: { help: "Print one JSON object for each run" },
    ...BOARD_OPTION,
  },
  details: "One run at a time: commits what it left, merges that apart from your files, runs its check on the " +
    "result, and only then moves the branch that is checked out where the run was started. A run that cannot be " +
    "merged changes nothing of yours, the others go on, and the exit status is 1.",
  examples: ["agent-stream merge --verified --dry-run", "agent-stream merge parser build:docs"],
  async run({ flags, operands }) {
    if (Boolean(flags.verified) === operands.length > 0) {
      throw new UserError("merge takes either the runs to merge, or --verified for all that passed their check.");
    }
    if (flags.verify?.trim() === "") throw new UserError('--verify needs a command, such as "npm test".');
    const options: MergeOptions = {
      dryRun: flags["dry-run"],
      onlyVerified: flags.verified,
      verify: flags.verify,
      timeoutMs: durationFlag("timeout", flags.timeout),
      onProgress(progress) {
        const isNews = progress.kind !== "checking" || Deno.stderr.isTerminal();
        if (isNews) printProblem(describeMergeProgress(progress)).catch(() => {});
      },
    };
    await using stack = new AsyncDisposableStack();
    const entries: RunEntry[] = flags.verified ? await unmergedRuns(Deno.cwd()) : [];
    for (const wanted of operands) entries.push(await stack.use(await openRun(wanted, flags.board)).look());
    if (entries.length === 0) await printProblem("no worktree run of this repository is waiting to be merged.");
    // A merge on another machine cannot be stopped from here, so there a signal just ends this process.
    if (!entries.some(({ machine }) => machine.remote)) options.signal = abortOnSignals(stack);
    let exit = 0;
    for await (const result of mergeRuns(entries, options)) {
      await print(`${flags.json ? inertJson(result) : `${mergeLabel(result)} ${describeMerge(result)}`}\n`);
      if (result.status === "not-merged") exit = 1;
    }
    return exit;
  },
});

function abortOnSignals(stack: AsyncDisposableStack): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    const abort = (): void => controller.abort(new UserError("stopped. Nothing more was merged.", SIGNAL_EXITS[name]));
    Deno.addSignalListener(name, abort);
    stack.defer(() => Deno.removeSignalListener(name, abort));
  }
  return controller.signal;
}
