import { type Command, defineCommand } from "../command.ts";
import { boardFor } from "../run-operand.ts";
import { readOverview, tableWidth, WHOLE_BOARD_OPTION } from "../overview.ts";
import { FILTER_OPTIONS, readFilter } from "../run-filter.ts";
import { MissingSeats } from "../../../actions/fleet/missing-seats.ts";
import { HEALTHS } from "../../../model/health/health.ts";
import { entryJson, foldedTotal, hidesRuns, type RunEntry } from "../../../monitor/entry.ts";
import { print } from "../../../base/os/stdio.ts";
import { plural } from "../../../base/text/units.ts";
import { stdoutContext } from "../../pane/choose-context.ts";
import { UserError } from "../../../base/os/errors.ts";

const HISTORY_SHOWN = 50;
const TABLE_FLAGS = ["board", "roster", "needs-person"];
const ENTRIES_PER_WRITE = 200;

export const command: Command = defineCommand({
  usage: "[--board [FILE]]",
  operands: [0, 1],
  options: {
    json: { help: "Print an array of {id, name, machine, health, reason, needs_person, state}" },
    prometheus: { help: "Print counts, cost and machines up as Prometheus metrics" },
    ...WHOLE_BOARD_OPTION,
    roster: { value: "FILE", help: "Show the missing seats of this roster instead of the default one" },
    ...FILTER_OPTIONS,
    all: { help: `Do not stop the table after ${HISTORY_SHOWN} past runs` },
  },
  details: `The healths are ${HEALTHS.join(", ")}.`,
  examples: ["agent-stream list --needs-person", "agent-stream list --health failed,crashed --since 12h --json"],
  async run({ flags, operands: [file] }) {
    if (flags.json && flags.prometheus) throw new UserError("give --json or --prometheus, not both.");
    const isWanted = await readFilter(flags);
    const supplements = [new MissingSeats(flags.roster, flags.board ? await boardFor(file) : undefined)];
    const overview = await readOverview({
      board: flags.board,
      file,
      keepsJson: flags.json,
      comparesFiles: true,
      supplements,
      // Any other flag asks about every run.
      newest: Object.keys(flags).every((flag) => TABLE_FLAGS.includes(flag)) ? HISTORY_SHOWN : undefined,
    });
    const current = overview.current.filter(isWanted);
    const history = overview.history.filter(isWanted);
    if (flags.json) await printJson([...current, ...history]);
    else if (flags.prometheus) {
      const machines = flags.board ? (await boardFor(file)).configs.map(({ name }) => name) : [null];
      // No filter may make a silent machine look up.
      const silent = overview.current.filter((entry) => hidesRuns(entry) && !current.includes(entry));
      await printMetrics([...silent, ...current, ...history], machines);
    } else if (current.length + history.length > 0) {
      const folded = flags["needs-person"] ? 0 : foldedTotal(overview, "runs");
      await printTable(current, history, flags.all ? Infinity : HISTORY_SHOWN, folded);
    } else if (overview.current.length + overview.history.length > 0) await print("no runs match\n");
    else await print('no runs yet. Start one with: agent-stream run --agent claude "your task" (or --agent demo)\n');
    return 0;
  },
});

async function printJson(entries: RunEntry[]): Promise<void> {
  for (let at = 0; at < entries.length; at += ENTRIES_PER_WRITE) {
    const lines = entries.slice(at, at + ENTRIES_PER_WRITE).map((entry) => entryJson(entry));
    await print(`${at === 0 ? "[" : ","}\n${lines.join(",\n")}`);
  }
  await print(entries.length === 0 ? "[]\n" : "\n]\n");
}

async function printMetrics(entries: RunEntry[], machines: (string | null)[]): Promise<void> {
  const { prometheusText } = await import("../../cards/prometheus.ts");
  const { ownMachineName } = await import("../../../store/config/machine-name.ts");
  await print(prometheusText(entries, machines, ownMachineName(), Date.now()));
}

async function printTable(current: RunEntry[], history: RunEntry[], most: number, folded: number): Promise<void> {
  const { printedTable } = await import("../../watch/printed-table.ts");
  const context = stdoutContext();
  const shown = [...current, ...history.slice(0, most)];
  await print(printedTable(shown, { ...context, width: tableWidth(), now: Date.now() }, !Deno.stdout.isTerminal()));
  const older = Math.max(0, history.length - most) + folded;
  if (older === 0) return;
  await print(`${context.look.paint.dim(`and ${plural(older, "older run")}; --all shows them`)}\n`);
}
