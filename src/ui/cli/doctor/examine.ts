import { Board } from "../../../monitor/board.ts";
import { UserError } from "../../../base/os/errors.ts";
import { checkAgents } from "./agents.ts";
import { checkFiles, type Whereabouts } from "./files.ts";
import type { Finding } from "./finding.ts";
import { checkHome } from "./home.ts";
import { checkMachine } from "./machine.ts";

/** Every check, in titled groups. Machines are examined all at once and reported in the board's order. */
export async function* examine(where: Whereabouts): AsyncGenerator<[title: string, findings: Finding[]]> {
  yield ["Agents", checkAgents(where.cwd ?? "/")];
  yield ["Files", [checkHome(), ...checkFiles(where)]];
  const board = soundBoard(where.boardFile);
  if (!board?.exists) return;
  // A local machine with no root of its own has been covered by the home.
  const configs = board.configs.filter(({ local, root }) => !local || root !== null);
  const checks = configs.map((config) => checkMachine(board, config, where.env));
  try {
    for (const [at, { name }] of configs.entries()) yield [`Machine ${name}`, await checks[at]!];
  } finally {
    await board.close();
  }
}

/** A broken board file has been reported among the files. */
function soundBoard(file: string | undefined): Board | null {
  try {
    return new Board(file);
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}
