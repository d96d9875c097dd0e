import { MissingSeats } from "../../../actions/fleet/missing-seats.ts";
import { buildReport, DEFAULT_PERIOD } from "../../../actions/report/report.ts";
import { UserError } from "../../../base/os/errors.ts";
import { shellWord } from "../../../base/os/programs.ts";
import { print, printExact, terminalSize } from "../../../base/os/stdio.ts";
import { inertJson } from "../../../base/text/sanitise.ts";
import type { Report } from "../../../model/report.ts";
import { allEntries } from "../../../monitor/board-monitor.ts";
import { MachineSilent, type RunEntry } from "../../../monitor/entry.ts";
import type { RunMonitor } from "../../../monitor/run-monitor.ts";
import { compareFiles } from "../../../monitor/tree-cache.ts";
import { runReportRows } from "../../cards/report-run.ts";
import { reportRows } from "../../cards/report-screen.ts";
import { stdoutContext } from "../../pane/choose-context.ts";
import { type Command, defineCommand } from "../command.ts";
import { splitBoardFile, tableWidth, watchRuns, WHOLE_BOARD_OPTION } from "../overview.ts";
import { boardFor, openRun } from "../run-operand.ts";
import { durationFlag } from "../values.ts";

const SMALL_SCREEN = 24;
const PASSAGE_LINES = 8;

type Built = { report: Report; entries: RunEntry[] };

export const command: Command = defineCommand({
  usage: "[RUN...] [--board [FILE]]",
  operands: [0, Infinity],
  options: {
    since: { value: "DURATION", help: `Take in the runs that ended within this time (default: ${DEFAULT_PERIOD})` },
    ...WHOLE_BOARD_OPTION,
    all: { help: "Group nothing and leave nothing out, however long that gets" },
    markdown: { help: "Print redacted Markdown, for a pull request or a job summary" },
    json: { help: "Print one JSON object" },
  },
  details:
    "Says what needs you, what is ready to merge, what failed, what changed, the cost and the time spent waiting " +
    "for a person, each with its next command. Exits with 1 when a machine did not answer, and otherwise with 0, " +
    "however the runs went.",
  examples: ["agent-stream report --board", "agent-stream report review --markdown | gh pr comment --body-file -"],
  async run(invocation) {
    const { flags } = invocation;
    const { file, rest: wanted } = splitBoardFile(invocation);
    if (flags.json && flags.markdown) throw new UserError("give --json or --markdown, not both.");
    if (flags.since !== undefined && wanted.length > 0) throw new UserError("give runs or --since, not both.");
    await using stack = new AsyncDisposableStack();
    const { report, entries } = wanted.length > 0
      ? await reportOnRuns(wanted, file, stack)
      : await reportOnPeriod(flags.since ?? DEFAULT_PERIOD, flags.board, file, stack);
    const isOneRun = report.since === null && report.runs.length === 1;
    if (flags.json) await printExact(`${inertJson(report)}\n`);
    else if (flags.markdown) {
      const redacted = await (await import("../../../actions/report/redact-report.ts")).redactReport(report, entries);
      await print(
        (await import("../../cards/report-markdown.ts")).reportMarkdown(redacted.report, isOneRun, redacted.removed),
      );
    } else {
      const context = { ...stdoutContext(), width: Math.min(tableWidth(), terminalSize()?.columns ?? Infinity) };
      const since = flags.since === undefined ? [] : ["--since", flags.since];
      const again = [...wanted, ...since, "--all", ...flags.board ? ["--board"] : [], ...file ? [file] : []];
      const showAll = `agent-stream report ${again.map(shellWord).join(" ")}`;
      const rows = isOneRun
        ? runReportRows(report, flags.all ? Infinity : PASSAGE_LINES, context)
        : reportRows(report, { height: flags.all ? Infinity : screenHeight(), showAll }, context);
      await print(`${rows.join("\n")}\n`);
    }
    return Number(report.silent.length > 0);
  },
});

/** One row is left for the prompt. */
function screenHeight(): number {
  return Math.max(SMALL_SCREEN, Math.floor(Number(Deno.env.get("LINES"))) || (terminalSize()?.rows ?? 0)) - 1;
}

async function reportOnPeriod(
  text: string,
  board: boolean | undefined,
  file: string | undefined,
  stack: AsyncDisposableStack,
): Promise<Built> {
  const period = { text, ms: durationFlag("since", text)! };
  const machines = board ? await boardFor(file) : undefined;
  const supplements = [new MissingSeats(undefined, machines)];
  const monitor = stack.adopt(await watchRuns({ board, file, supplements }), (each) => each.close());
  await monitor.once();
  const entries = allEntries(await monitor.compareFiles());
  return await buildReport({ entries, period, machines: monitor.machines, now: Date.now() });
}

async function reportOnRuns(wanted: string[], file: string | undefined, stack: AsyncDisposableStack): Promise<Built> {
  const found = new Map<string, RunEntry>();
  let run: RunMonitor | undefined;
  for (const each of wanted) {
    try {
      run = stack.use(await openRun(each, file));
      const entry = await run.look({ evenIfDeleted: true });
      found.set(entry.key, entry);
    } catch (error) {
      if (!(error instanceof MachineSilent)) throw error;
      found.set(error.entry.key, error.entry);
    }
  }
  const [entries, now] = [await compareFiles([...found.values()]), Date.now()];
  const machines = [...new Map(entries.map(({ machine }) => [machine.name, machine])).values()];
  const built = await buildReport({ entries, period: null, machines, now });
  if (run && entries.length === 1) {
    built.report.details = await (await import("../../../actions/report/details.ts")).readDetails(
      run,
      entries[0]!,
      now,
    );
  }
  return built;
}
