import type { Overview, RowSource } from "../../monitor/entry.ts";
import { LocalMachine } from "../../monitor/local-machine.ts";
import { BoardMonitor } from "../../monitor/board-monitor.ts";
import { runsFolder } from "../../store/record/layout.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { printProblem, terminalSize } from "../../base/os/stdio.ts";
import { boardFor } from "./run-operand.ts";

/** For commands whose only operand is the FILE of `--board [FILE]`. */
export const WHOLE_BOARD_OPTION = {
  board: { help: "Take in every machine of the board file: FILE, or the default one" },
} as const;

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
export async function readOverview(
  { board: onBoard, file, keepsJson, comparesFiles, supplements, newest }: OverviewRequest,
): Promise<Overview> {
  if (file !== undefined && !onBoard) {
    throw new UserError(`a file belongs after --board, so ${quoted(file)} is out of place.`);
  }
  const board = onBoard ? await boardFor(file) : null;
  if (board && !board.exists) await printProblem(board.howToWrite);
  const machines = board?.machines(keepsJson) ?? [new LocalMachine([runsFolder()], { keepsJson })];
  const monitor = new BoardMonitor(machines, supplements && [...supplements, ...board?.supplements() ?? []]);
  if (newest !== undefined) monitor.fold({ newest });
  return await monitor.once().then((overview) => comparesFiles ? monitor.compareFiles() : overview).finally(() =>
    monitor.close()
  );
}

/** The columns that a printed table of runs may take. */
export function tableWidth(): number {
  return Math.min(200, Math.max(60, Math.floor(Number(Deno.env.get("COLUMNS"))) || (terminalSize()?.columns ?? 120)));
}
