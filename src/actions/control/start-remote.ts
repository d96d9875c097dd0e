import { Board } from "../../monitor/board.ts";
import type { RemoteArgument } from "../../monitor/ssh/remote-program.ts";
import { startDetached } from "../../recorder/headless/detach.ts";
import { newRunId } from "../../recorder/headless/plan-run.ts";
import type { RunOptions } from "../../model/run-spec.ts";
import { runRemotely } from "./remote.ts";
import { RunMonitor } from "../../monitor/run-monitor.ts";
import type { Machine } from "../../monitor/machine.ts";

/** A run that was started on a machine of the board, with that machine's warnings, or "". */
export interface RemoteStart {
  machine: string;
  id: string;
  warning: string;
}

/**
 * Starts a detached run on a machine of the board, with its record where the board looks. `flags` are the options that
 * mean the same there.
 */
export async function startOnMachine(
  name: string,
  boardFile: string | undefined,
  options: RunOptions,
  flags: string[],
): Promise<RemoteStart> {
  const board = new Board(boardFile);
  const machine = board.machine(board.config(name), false);
  const id = options.id ?? newRunId(Date.now());
  const dir = options.dir ?? `${machine.roots[0]}/${id}`;
  if (!machine.remote) return { machine: name, id: (await startDetached({ ...options, id, dir })).id, warning: "" };

  const { task, cwd, command = [] } = options;
  // A relative root is relative to the home there, whereas a relative --dir would be taken from --cwd.
  const place: RemoteArgument[] = ["--id", id, "--dir", { path: /^[~/]/.test(dir) || options.dir ? dir : `~/${dir}` }];
  if (cwd !== undefined) place.push("--cwd", { path: cwd });
  const args = ["run", "--detach", ...flags, ...place, ...taskArguments(task), "--", ...command];
  return await startRemotely(machine, args, task).finally(() => machine.close());
}

/** Continues the conversation of a run on another machine, which decides whether it can be. */
export function sendRemotely({ machine, dir }: RunMonitor, task: string, flags: string[]): Promise<RemoteStart> {
  return startRemotely(machine, ["send", "--detach", ...flags, ...taskArguments(task), dir], task);
}

async function startRemotely(machine: Machine, args: RemoteArgument[], task?: string): Promise<RemoteStart> {
  const { text, warning } = await runRemotely(machine, args, task);
  return { machine: machine.name!, id: text, warning };
}

/** How to hand a task over. Stdin has room for any, but is read like a file: without a BOM and the last line ends. */
function taskArguments(task: string | undefined): string[] {
  if (task === undefined) return [];
  return /^\uFEFF|[\r\n]$/.test(task) ? ["--task", task] : ["--task-file", "-"];
}
