import { runsFolder } from "../store/record/layout.ts";
import type { RunEntry } from "./entry.ts";
import { LocalMachine } from "./local-machine.ts";
import { allEntries, BoardMonitor } from "./board-monitor.ts";

/** Every run in a folder of this computer, with its health. */
export async function localRuns(root: string = runsFolder()): Promise<RunEntry[]> {
  return allEntries(await new BoardMonitor([new LocalMachine([root])]).once());
}
