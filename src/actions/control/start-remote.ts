import { Board } from "../../monitor/board.ts";
import type { RemoteArgument } from "../../monitor/ssh/remote-program.ts";
import { startDetached } from "../../recorder/headless/detach.ts";
import { newRunId } from "../../recorder/headless/plan-run.ts";
import type { RunOptions } from "../../recorder/headless/run-options.ts";
import { startRemotely, taskArguments } from "./remote.ts";

/**
 * Starts a detached run on a machine of the board, with its record where the board looks. `flags` are the options that
 * mean the same there. Resolves to `MACHINE:ID`.
 */
export async function runOn(
  name: string,
  boardFile: string | undefined,
  options: RunOptions,
  flags: string[],
): Promise<string> {
  const board = new Board(boardFile);
  const machine = board.machine(board.config(name), false);
  const id = options.id ?? newRunId(Date.now());
  const dir = options.dir ?? `${machine.roots[0]}/${id}`;
  if (!machine.remote) return `${name}:${(await startDetached({ ...options, id, dir })).id}`;

  const { task, cwd, command = [] } = options;
  // A relative root is relative to the home there, whereas a relative --dir would be taken from --cwd.
  const place: RemoteArgument[] = ["--id", id, "--dir", { path: /^[~/]/.test(dir) || options.dir ? dir : `~/${dir}` }];
  if (cwd !== undefined) place.push("--cwd", { path: cwd });
  try {
    const args = [
      "run",
      "--detach",
      ...flags,
      ...place,
      ...taskArguments(task),
      "--",
      ...command,
    ];
    return await startRemotely(machine, args, task);
  } finally {
    await machine.close();
  }
}
