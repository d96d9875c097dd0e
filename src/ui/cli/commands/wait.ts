import { compareFiles } from "../../../monitor/tree-cache.ts";
import { truncateLine } from "../../../base/text/sanitise.ts";
import { type Command, defineCommand } from "../command.ts";
import { BOARD_OPTION, boardFor, openRun, splitMachine } from "../run-operand.ts";
import { durationFlag, healthsFlag } from "../values.ts";
import { answerCommand, attachCommand, openRequests } from "../../../monitor/requests.ts";
import { requestNumber, WAIT_EXITS, waitFor } from "../../../actions/control/wait.ts";
import { HEALTHS } from "../../../model/health/health.ts";
import { entryJson, MachineSilent, rowWithoutRecord, type RunEntry, runHandle } from "../../../monitor/entry.ts";
import type { RunMonitor } from "../../../monitor/run-monitor.ts";
import { detailLines } from "../../../model/state/requests.ts";
import { print, printProblem } from "../../../base/os/stdio.ts";
import { quoted, UserError } from "../../../base/os/errors.ts";
import { Timer } from "../../../base/os/time.ts";
import { isInteractive } from "../../../model/state/run-state.ts";
import { isAnswerable, isAvailable } from "../../../actions/available-actions.ts";

/** However short the timeout, a machine gets this long to say that its run has already ended. */
const FIRST_LOOK_MS = 3000;

export const command: Command = defineCommand({
  usage: "RUN...",
  operands: [0, Infinity],
  options: {
    any: { help: "Return as soon as one of the runs has ended" },
    until: {
      value: "HEALTH",
      help: "Wait for exactly this health; several may be separated by commas",
      choices: HEALTHS,
    },
    mine: { help: "Inside a run: wait for the runs that it started on this machine, in place of RUN..." },
    after: { value: "REQUEST", help: "Keep waiting through this request, until the next one or the end" },
    timeout: { value: "DURATION", help: "Give up after this long; the runs carry on" },
    json: { help: "Print the runs as `list --json` does" },
    ...BOARD_OPTION,
  },
  details: "Exits with 0 when all are done, 1 when one ended otherwise or crashed, 3 when one needs a person, " +
    "and 124 on timeout. With --until: 0 when that health is reached, and 1 when it no longer can be.",
  examples: ["agent-stream wait one two three --timeout 30m", "agent-stream wait review --until blocked"],
  async run({ flags, operands: given }) {
    const operands = [...given, ...flags.mine ? (await import("../own-helpers.ts")).ownHelpers() : []];
    if (operands.length === 0) {
      throw new UserError(
        flags.mine ? "this run has started no others." : "say which RUN to wait for, or give --mine.",
      );
    }
    if (flags.after !== undefined && (operands.length > 1 || flags.until)) {
      throw new UserError("--after belongs to one run's request, so it takes one RUN and no --until.");
    }
    const options = {
      any: flags.any,
      until: healthsFlag("until", flags.until),
      after: afterFlag(flags.after),
      timeoutMs: durationFlag("timeout", flags.timeout),
    };
    await using opened = new AsyncDisposableStack();
    const startedAt = performance.now();
    const looks = await Promise.all(
      operands.map((wanted) => firstLook(wanted, flags.board, options.timeoutMs, opened)),
    );
    const runs = looks.flatMap(({ run }) => run ?? []);
    const first = looks.map(({ entry }) => entry);
    options.timeoutMs &&= Math.max(0, options.timeoutMs - (performance.now() - startedAt));
    const { exit, entries: last } = runs.length < looks.length
      ? { exit: WAIT_EXITS.timeout, entries: first }
      : await waitFor(runs, first, options);
    const entries = await compareFiles(last);
    if (flags.json) await print(`[\n${entries.map((entry) => entryJson(entry)).join(",\n")}\n]\n`);
    else {
      for (const [at, entry] of entries.entries()) {
        await print(await describe(given[at] ?? entry.name ?? runHandle(entry), entry));
      }
    }
    return exit;
  },
});

function afterFlag(id: string | undefined): number | undefined {
  if (id === undefined) return undefined;
  if (requestNumber(id) >= 0) return requestNumber(id);
  throw new UserError(`--after takes the id of a request, such as r1, not ${quoted(id)}.`);
}

/** There is no run when its machine has not answered by the timeout. */
async function firstLook(
  wanted: string,
  boardFile: string | undefined,
  timeoutMs: number | undefined,
  opened: AsyncDisposableStack,
): Promise<{ run: Pick<RunMonitor, "look"> | null; entry: RunEntry }> {
  const run = findWhenReachable(wanted, boardFile, opened);
  const look = run.look().then(async (entry) => {
    if (entry.kind === "no signal") await printProblem(`waiting for ${entry.machine.name}. ${entry.reason}`);
    return { run, entry };
  });
  const name = splitMachine(wanted)?.machine;
  if (name === undefined || timeoutMs === undefined) return await look;
  const late = Promise.withResolvers<null>();
  const timer = new Timer();
  timer.start(Math.max(timeoutMs, FIRST_LOOK_MS), () => late.resolve(null));
  const seen = await Promise.race([look, late.promise]).finally(() => timer.cancel());
  if (seen) return seen;
  const board = await boardFor(boardFile);
  const machine = board.machine(board.config(name), false);
  opened.defer(() => machine.close());
  const reason = "Its machine did not answer before the timeout.";
  return { run: null, entry: rowWithoutRecord({ kind: "no signal", machine, key: "", health: "offline", reason }) };
}

/** A run that is looked up as soon as its machine answers. Until then, a look gives the machine's own row. */
function findWhenReachable(
  wanted: string,
  boardFile: string | undefined,
  opened: AsyncDisposableStack,
): Pick<RunMonitor, "look"> {
  let run: RunMonitor | undefined;
  return {
    async look(): Promise<RunEntry> {
      try {
        run ??= opened.use(await openRun(wanted, boardFile));
      } catch (error) {
        if (!(error instanceof MachineSilent)) throw error;
        return error.entry;
      }
      return await run.look();
    },
  };
}

async function describe(label: string, entry: RunEntry): Promise<string> {
  const requests = isAvailable(entry, "answer") || isInteractive(entry.state) ? await openRequests(entry) : [];
  const attach = attachCommand(entry);
  const asked = requests.flatMap((request) => [
    ...detailLines(request).map((line) => `    ${line}`),
    isAnswerable(entry, request)
      ? `  A person can answer with: ${answerCommand(entry, request)}`
      : `  A person must answer in the agent's own terminal${attach ? `: ${attach}` : "."}`,
  ]);
  return [`${truncateLine(label, 300)} ${entry.health}: ${entry.reason}`, ...asked, ""].join("\n");
}
