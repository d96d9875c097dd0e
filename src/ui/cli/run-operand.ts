import type { Board } from "../../monitor/board.ts";
import type { RunMonitor } from "../../monitor/run-monitor.ts";
import { locateRun } from "../../store/record/locate.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { UserError } from "../../base/os/errors.ts";
import { printProblem } from "../../base/os/stdio.ts";
import { isRecord } from "../../store/record/layout.ts";
import { fileInfo } from "../../base/os/files.ts";
import { defaultBoardPath } from "../../store/config/board-file.ts";
import { NoSuchRun } from "../../store/record/choose-run.ts";

let board: Board | undefined;

/** The board of this command. There is one, so that its runs share their connections. */
export async function boardFor(file: string | undefined): Promise<Board> {
  const { Board } = await import("../../monitor/board.ts");
  return board ??= new Board(file);
}

/** `MACHINE:RUN` for a bare name or id that this computer lacks and one other machine has; else what was typed. */
export async function withMachine(wanted: string, boardFile?: string): Promise<string> {
  if (splitMachine(wanted) || wanted === "last" || wanted === "") return wanted;
  if (boardFile === undefined && !fileInfo(defaultBoardPath())) return wanted;
  try {
    (await import("../../store/name-holders.ts")).locateDeletedRun(wanted) ?? locateRun(wanted);
    return wanted;
  } catch (error) {
    if (!(error instanceof NoSuchRun)) throw error;
    const { machineWithRun } = await import("../../monitor/find-on-board.ts");
    return `${await machineWithRun(await boardFor(boardFile), wanted, error)}:${wanted}`;
  }
}

/** The run that a user means by a RUN or MACHINE:RUN argument. */
export async function openRun(typed: string, boardFile?: string): Promise<RunMonitor> {
  const wanted = await withMachine(typed, boardFile);
  const parts = splitMachine(wanted);
  if (parts) return await (await boardFor(boardFile)).openRun(parts.machine, parts.run);
  const { locateDeletedRun } = await import("../../store/name-holders.ts");
  const dir = locateDeletedRun(wanted) ?? locateRun(wanted);
  const { LocalMachine } = await import("../../monitor/local-machine.ts");
  const { RunMonitor } = await import("../../monitor/run-monitor.ts");
  return new RunMonitor(new LocalMachine([dir], { keepsJson: true }));
}

/**
 * Acts on several runs at once and reports in the order given. One that fails does not stop the others. Resolves to
 * the worst exit status.
 */
export async function forEachRun<Result>(
  wanted: readonly string[],
  boardFile: string | undefined,
  act: (run: RunMonitor) => Promise<Result>,
  report: (label: string, result: Result) => Promise<void>,
): Promise<number> {
  await using runs = new AsyncDisposableStack();
  const outcomes = await Promise.allSettled(wanted.map(async (each) => act(runs.use(await openRun(each, boardFile)))));
  let exit = 0;
  for (const [at, outcome] of outcomes.entries()) {
    const label = truncateLine(wanted[at]!, 300);
    if (outcome.status === "fulfilled") await report(label, outcome.value);
    else if (!(outcome.reason instanceof UserError)) throw outcome.reason;
    else {
      await printProblem(wanted.length > 1 ? `${label}: ${outcome.reason.message}` : outcome.reason.message);
      exit = Math.max(exit, outcome.reason.exitCode);
    }
  }
  return exit;
}

export const BOARD_OPTION = {
  board: { value: "FILE", help: "The board file in which to look up a MACHINE:RUN, or a name that is not here" },
} as const;

/** The two parts of `MACHINE:RUN`; null for a run on this computer. */
export function splitMachine(wanted: string): { machine: string; run: string } | null {
  const match = /^([\w.-]{1,24}):(.+)$/s.exec(wanted);
  return match && !isRecord(wanted) ? { machine: match[1]!, run: match[2]! } : null;
}
