import { Board } from "../../../monitor/board.ts";
import { UserError } from "../../../base/os/errors.ts";
import { checkFiles, checkHome, type CheckScope } from "./files.ts";
import { failure, type Finding, note, ok } from "./finding.ts";
import { checkMachine } from "./machine.ts";
import { AGENTS } from "../../../agents/registry.ts";
import { findProgram } from "../../../base/os/programs.ts";
import { checkPushes } from "./pushes.ts";
import { checkQueue } from "./queue.ts";
import { checkFleet } from "./fleet.ts";

/** Every check, in titled groups. Machines are examined all at once and reported in the board's order. */
export async function* runChecks(where: CheckScope): AsyncGenerator<[title: string, findings: Finding[]]> {
  yield ["Agents", checkAgents(where.cwd ?? "/")];
  yield ["Files", [checkHome(), ...checkFiles(where), ...checkPushes(), ...await checkQueue()]];
  const board = readValidBoard(where.boardFile);
  if (!board) return;
  // A local machine with no root of its own has been covered by the home.
  const configs = board.configs.filter(({ local, root }) => !local || root !== null);
  const checks = configs.map((config) => checkMachine(board, config, where.env));
  try {
    for (const [at, { name }] of configs.entries()) yield [`Machine ${name}`, await checks[at]!];
    const findings = await checkFleet(board);
    if (findings.length > 0) yield ["Fleet", findings];
  } finally {
    await board.close();
  }
}

/** Reads the board, or gives null for an invalid file, which `checkFiles` has reported. */
function readValidBoard(file: string | undefined): Board | null {
  try {
    return new Board(file);
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}

const ANY_REQUEST = { task: "task", model: null, resume: null, extraArgs: [], usageFile: "", recordDir: "/" };

/** Which agents' programs are on the PATH. None is started. */
export function checkAgents(cwd: string): Finding[] {
  return AGENTS.flatMap(({ name, launch, install }) => {
    const program = launch?.(ANY_REQUEST).command[0];
    if (!program) return [];
    const found = findProgram(program, cwd);
    if ("path" in found) return ok(name, found.path);
    if (found.problem === "missing") return note(name, `${program} is not on the PATH`, install);
    return failure(name, `${program} is on the PATH but is not executable`, "Run chmod +x on it, or install it again.");
  });
}
