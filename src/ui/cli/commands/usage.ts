import { plural } from "../../../base/text/units.ts";
import { isUnread } from "../../../monitor/entry.ts";
import { inertJson } from "../../../base/text/sanitise.ts";
import { type Command, defineCommand } from "../command.ts";
import { readOverview, WHOLE_BOARD_OPTION } from "../overview.ts";
import { choiceFlag, durationFlag } from "../values.ts";
import { shortHostName } from "../../../store/config/machine-name.ts";
import { allEntries } from "../../../monitor/board-monitor.ts";
import { print, printProblem } from "../../../base/os/stdio.ts";
import { usageTable } from "../../cards/usage-table.ts";
import { GROUPINGS, listSpending, totalsBy } from "../../../actions/upkeep/usage-totals.ts";
import { stdoutContext } from "../../pane/choose-context.ts";

export const command: Command = defineCommand({
  usage: "[--board [FILE]]",
  operands: [0, 1],
  options: {
    by: {
      value: "GROUP",
      help: "day (default), project, agent, model or machine; several may be separated by commas",
      choices: GROUPINGS,
    },
    since: { value: "DURATION", help: "Only runs that started within this time" },
    json: { help: "Print an array of rows, with null for what no run reported" },
    ...WHOLE_BOARD_OPTION,
  },
  details:
    "A continued conversation is counted once. Exits with 1 when a machine did not answer, since its runs are then missing.",
  examples: ["agent-stream usage --since 7d", "agent-stream usage --by machine,agent --board"],
  async run({ flags, operands: [file] }) {
    const groupings = [
      ...new Set((flags.by ?? "day").split(",").map((word) => choiceFlag("by", word.trim(), GROUPINGS)!)),
    ];
    const from = Date.now() - (durationFlag("since", flags.since) ?? Infinity);
    const entries = allEntries(await readOverview({ board: flags.board, file }));
    const spending = listSpending(entries).filter(({ started }) => started >= from);
    const rows = totalsBy(spending, groupings, shortHostName());
    const [total] = totalsBy(spending, [], "");
    if (flags.json) await print(`${inertJson(rows)}\n`);
    else await print(total ? usageTable(rows, total, groupings, stdoutContext().look) : "no runs to count\n");
    const silent = entries.filter(({ kind }) => kind === "no signal" || kind === "closed");
    for (const { machine, reason } of silent) {
      await printProblem(`${machine.name ?? "this computer"} is not counted. ${reason}`);
    }
    const unread = entries.filter((entry) => isUnread(entry) && (entry.changed ?? from) >= from).length;
    if (unread > 0) await printProblem(`not counted: ${plural(unread, "record")} that cannot be read.`);
    return Number(silent.length > 0);
  },
});
