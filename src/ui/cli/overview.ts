import type { Overview, RowSource } from "../../monitor/entry.ts";
import { LocalMachine } from "../../monitor/local-machine.ts";
import { BoardMonitor } from "../../monitor/board-monitor.ts";
import { runsFolder } from "../../store/record/layout.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { printProblem, terminalSize } from "../../base/os/stdio.ts";
import { fileInfo, isFolder } from "../../base/os/files.ts";
import type { Invocation } from "./command.ts";
import { boardFor } from "./run-operand.ts";

/** For commands whose only operand is the FILE of `--board [FILE]`. */
export const WHOLE_BOARD_OPTION = {
  board: { help: "Take in every machine of the board file: FILE, or the default one" },
} as const;

/** For a command with operands of its own: the word after `--board` is its FILE if it is a file, or is named like one. */
export function splitBoardFile({ operands, operandAfter }: Invocation): { file?: string; rest: string[] } {
  const at = operandAfter?.board ?? -1;
  const file = operands[at];
  const isFile = file !== undefined && (file.endsWith(".json") || (fileInfo(file) !== null && !isFolder(file)));
  return isFile ? { file, rest: operands.toSpliced(at, 1) } : { rest: operands };
}

export interface OverviewRequest {
  board?: boolean;
  file?: string;
  keepsJson?: boolean;
  /** Whether to look for passes that have gone stale. */
  comparesFiles?: boolean;
  /** Given this, the rows that have no record are wanted too. */
  supplements?: RowSource[];
  /** Given this, only so many past runs of each machine are sure to be in `history`. The rest may be `folded`. */
  newest?: number;
}

/** One look at this computer, or at every machine of the board. */
export async function readOverview(request: OverviewRequest): Promise<Overview> {
  const monitor = await watchRuns(request);
  if (request.newest !== undefined) monitor.fold({ newest: request.newest });
  return await monitor.once().then((overview) => request.comparesFiles ? monitor.compareFiles() : overview)
    .finally(() => monitor.close());
}

/** For a command that goes on to read the records. It must close the monitor. */
export async function watchRuns(
  { board: onBoard, file, keepsJson, supplements }: OverviewRequest,
): Promise<BoardMonitor> {
  if (file !== undefined && !onBoard) {
    throw new UserError(`a file belongs after --board, so ${quoted(file)} is out of place.`);
  }
  const board = onBoard ? await boardFor(file) : null;
  if (board && !board.exists) await printProblem(board.howToWrite);
  const machines = board?.machines(keepsJson) ?? [new LocalMachine([runsFolder()], { keepsJson })];
  return new BoardMonitor(machines, supplements && [...supplements, ...board?.supplements() ?? []]);
}

/** The columns that a printed table of runs may take. */
export function tableWidth(): number {
  return Math.min(200, Math.max(60, Math.floor(Number(Deno.env.get("COLUMNS"))) || (terminalSize()?.columns ?? 120)));
}
