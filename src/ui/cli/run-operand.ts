import type { Board } from "../../monitor/board.ts";
import { LocalMachine } from "../../monitor/local-machine.ts";
import { RunMonitor } from "../../monitor/run-monitor.ts";
import { locateRun } from "../../store/record/locate.ts";
import { splitMachine } from "./machine-operand.ts";

let board: Board | undefined;

/** The board of this command. There is one, so that its runs share their connections. */
export async function boardFor(file: string | undefined): Promise<Board> {
  const { Board } = await import("../../monitor/board.ts");
  return board ??= new Board(file);
}

/** The run that a user means by a RUN or MACHINE:RUN argument. */
export async function openRun(wanted: string, boardFile?: string): Promise<RunMonitor> {
  const parts = splitMachine(wanted);
  if (!parts) return new RunMonitor(new LocalMachine([locateRun(wanted)], { keepsJson: true }));
  return await (await boardFor(boardFile)).openRun(parts.machine, parts.run);
}
