import { didYouMean, quoted, UserError } from "../base/os/errors.ts";
import { shellWord } from "../base/os/programs.ts";
import { NoSuchRun } from "../store/record/choose-run.ts";
import { runsMeantBy } from "./board-monitor.ts";
import type { Board } from "./board.ts";
import type { RunEntry } from "./entry.ts";

/**
 * The one machine of the board that has a run with this name or id. `notHere` is why this computer has none, and is
 * what is thrown when no other has one either.
 */
export async function machineWithRun(board: Board, wanted: string, notHere: UserError): Promise<string> {
  const others = board.configs.filter(({ local, root }) => !local || root !== null);
  const entries = await runsMeantBy(wanted, others.map((config) => board.machine(config, false)));
  const holders = entries.filter(({ kind, name, id }) => kind === "run" && (name === wanted || id === wanted));
  const found = [...new Set(holders.map(({ machine }) => machine.name!))].sort();
  const silent = entries.filter(({ kind }) => kind === "no signal").map(({ machine }) => machine.name).join(", ");
  const choices = found.map((machine) => `${machine}:${wanted}`).join(" or ");
  if (found.length > 1) throw new UserError(`${quoted(wanted)} is on ${found.length} machines. Say which: ${choices}.`);
  if (silent === "") {
    if (found.length === 0) throw others.length === 0 ? notHere : notOnBoard(board, wanted, notHere, entries);
    return found[0]!;
  }
  const doubt = `${silent} did not answer, and may have a run of that name`;
  if (found.length === 0) throw new UserError(`${notHere.message} On the board, ${doubt}.`);
  throw new UserError(`${quoted(wanted)} is on ${found[0]}, but ${doubt} too. Say which: ${choices}.`, 1);
}

/** A likely name on this computer is the better hint, so `notHere` stands if it has one. */
function notOnBoard({ boardFile }: Board, wanted: string, notHere: UserError, entries: readonly RunEntry[]): UserError {
  if (notHere.message.includes("Did you mean")) return notHere;
  const hint = didYouMean(wanted, entries.flatMap(({ kind, name }) => kind === "run" && name ? name : []));
  const list = `agent-stream list --board${boardFile ? ` ${shellWord(boardFile)}` : ""}`;
  return new NoSuchRun(`no run matches ${quoted(wanted)} on any machine.${hint} \`${list}\` shows them all.`);
}
