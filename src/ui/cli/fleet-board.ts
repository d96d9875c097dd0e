// `fleet` for other machines: the lines it prints, and the far side's entry point.
import * as v from "valibot";
import { BoardFleet, type MachineResult, type Selection } from "../../actions/fleet/board-fleet.ts";
import { carryOut } from "../../actions/fleet/carry-out.ts";
import { type Order, orderSchema } from "../../actions/fleet/relay.ts";
import type { SeatReport } from "../../actions/fleet/seat-report.ts";
import { tryParse } from "../../base/json/narrow.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { print, printExact, printProblem } from "../../base/os/stdio.ts";
import { inertJson, truncateLine } from "../../base/text/sanitise.ts";
import { plural } from "../../base/text/units.ts";
import { Board } from "../../monitor/board.ts";
import { describeStep } from "../cards/action-results.ts";
import { describeUnplaced, fleetNotices } from "../cards/fleet-notices.ts";
import { describePlan, seatTable } from "../cards/seat-table.ts";
import { stdoutContext } from "../pane/choose-context.ts";
import { canAsk, confirmOrStop } from "./confirm.ts";
import { Rounds } from "./fleet-rounds.ts";
import { commandsFromAfar, commandsWithFiles } from "../../monitor/advice.ts";

export interface BoardRequest {
  action: Order["action"];
  operands: readonly string[];
  /** Whether a bare seat, or none, means every machine. */
  everywhere: boolean;
  roster?: string;
  boardFile?: string;
  json?: boolean;
  timeoutMs?: number;
  options: Order["options"];
}

/** Resolves to the exit status: 1 when a seat failed, or a machine did not do its share. */
export async function runOnBoard(request: BoardRequest): Promise<number> {
  const { action, operands, options } = request;
  const fleet = new BoardFleet(new Board(request.boardFile), request.roster);
  const selection = fleet.select(operands, request.everywhere);
  if (
    action === "restart" && !options.outdated && !options.whenIdle && [...selection.values()].includes(null) &&
    !options.dryRun && canAsk()
  ) {
    await confirmOrStop(
      `This restarts every seat on ${plural(selection.size, "machine")}, even those that have finished. Go ahead?`,
    );
  }
  const rounds = new Rounds();
  const warn = (text: string): Promise<void> => printProblem(commandsWithFiles(text, request));
  const afar = (text: string, { machine, local }: MachineResult, seat: string): string =>
    commandsFromAfar(text, {
      name: local ? null : machine,
      boardFile: request.boardFile,
      roster: request.roster,
      seat,
    });
  const ask = (chosen: Selection): Promise<MachineResult[]> =>
    Promise.all(
      fleet.ask(action, chosen, options).map(async (asked) => {
        const result = await asked;
        for (const step of result.reply?.steps ?? []) {
          const name = label(result.machine, step.name);
          if (!rounds.isNews(name, step)) continue;
          const mayResume = options.resume || fleet.entries.some(({ seat }) => seat?.resume);
          const how = mayResume && "plan" in step ? `, ${describePlan(step.plan)}` : "";
          const line = `${name}: ${afar(truncateLine(describeStep(step), 1000), result, step.name)}${how}`;
          await (step.kind === "failed" ? printProblem(line) : print(`${line}\n`).catch(() => {}));
        }
        return result;
      }),
    );
  try {
    const results = await ask(selection);
    let ok = !results.some(hasFailedSeat);
    if (action === "status") {
      const reports = results.flatMap((result) =>
        reportsOf(result, fleet, selection).map((report) => ({
          ...report,
          reason: afar(report.reason, result, report.name),
        }))
      );
      const labelled = reports.map((report) => ({ ...report, name: label(report.machine, report.name) }));
      await print(request.json ? `${inertJson(reports)}\n` : seatTable(labelled, stdoutContext()));
      ok &&= reports.every((report) => report.ok);
    }
    const problems = problemsOf(results, fleet, request);
    for (const problem of problems) await warn(problem);
    const notices = action === "down" ? [] : fleetNotices(results, request.roster !== undefined);
    for (const { text, fix } of notices) await warn(`${text}. ${fix}`);
    const exit = options.dryRun ? 0 : await rounds.finish(async (labels) => {
      const again = await ask(fleet.select(labels, false));
      for (const { machine, trouble } of again) if (trouble) await warn(`${machine}: ${trouble.message}`);
      return !again.some((result) => result.trouble || hasFailedSeat(result));
    }, request.timeoutMs);
    return Number(!ok || problems.length > 0) || exit;
  } finally {
    await fleet.board.close();
  }
}

/** The seats of a machine that gave no report are unknown, which is not ok. */
function reportsOf(
  { machine, reply, trouble }: MachineResult,
  fleet: BoardFleet,
  selection: Selection,
): (SeatReport & { machine: string })[] {
  if (reply) return reply.reports.map((report) => ({ ...report, machine }));
  const isOffline = trouble.kind === "offline";
  return fleet.tiedTo(machine).filter(({ name }) => selection.get(machine)?.includes(name) ?? true).map(({ name }) => ({
    ...{ name, status: "unknown", ok: false, health: isOffline ? "offline" : "unknown" },
    reason: `Its machine ${isOffline ? "is offline" : "gave no report"}.`,
    ...{ id: null, conversation: null, written_by: null, machine },
  }));
}

function problemsOf(results: readonly MachineResult[], fleet: BoardFleet, { operands }: BoardRequest): string[] {
  const troubles = results.flatMap(({ machine, trouble }) => {
    // A machine may be on the board only to be watched.
    const isOnlyWatched = trouble?.kind === "not-ready" && operands.length === 0 && fleet.tiedTo(machine).length === 0;
    return trouble && !isOnlyWatched ? `${machine}: ${trouble.message}` : [];
  });
  if (operands.length === 0) {
    const unplaced = fleet.unplaced(results).map((entry) => describeUnplaced(entry, fleet.board.path, results));
    return [...troubles, ...unplaced.map(({ text, fix }) => `${text}. ${fix}`)];
  }
  return troubles.concat(operands.flatMap((operand) => {
    const [, machine, seat = operand] = /^([^:]+):(.*)$/s.exec(operand) ?? [];
    const isFound = results.filter((result) => result.machine === (machine ?? result.machine)).some(({ reply }) =>
      !reply || reply.owns.some((at) => seat === "" || fleet.entries[at]?.name === seat)
    );
    return isFound ? [] : `${quoted(operand)} matches no seat. Check the seat's "machine" in the roster.`;
  }));
}

function label(machine: string, seat: string): string {
  return truncateLine(`${machine}:${seat}`, 120);
}

function hasFailedSeat({ reply }: MachineResult): boolean {
  return reply?.steps.some(({ kind }) => kind === "failed") ?? false;
}

/** `fleet relay`: reads an order from stdin, and prints the reply. */
export async function serveRelay(): Promise<number> {
  const text = Deno.stdin.isTerminal() ? "" : await new Response(Deno.stdin.readable).text();
  const order = v.safeParse(orderSchema, tryParse(text));
  if (!order.success) {
    throw new UserError("fleet relay got no order that it can read. It is run by `fleet --board` on another machine.");
  }
  await printExact(`${JSON.stringify(await carryOut(order.output))}\n`);
  return 0;
}
