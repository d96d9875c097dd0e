import { system } from "../../base/system/current.ts";
import { defaultBoardPath, type MachineConfig, readBoardFile } from "../../store/config/board-file.ts";
import {
  defaultRosterPath,
  readRosterFile,
  ROSTER_EXAMPLE,
  type RosterEntry,
  type Seat,
} from "../../store/config/roster-file.ts";
import { FileProblem } from "../../base/user-files/read.ts";
import { checkLaunch } from "../../recorder/headless/plan-run.ts";
import { didYouMean, quoted, UserError } from "../../base/os/errors.ts";
import { isFolder } from "../../base/os/files.ts";
import { resolve } from "../../base/os/paths.ts";
import { interactiveCommand, seatRunSpec } from "./seat-launch.ts";

export interface RosterChoice {
  roster?: string;
  /** What this computer is called in the roster. */
  machine?: string;
}

/** The seats that belong on this computer, each checked against it. Throws when there is no usable roster. */
export function seatsHere({ roster, machine }: RosterChoice): RosterEntry[] {
  const path = roster === undefined ? defaultRosterPath() : resolve(roster);
  const entries = readRosterFile(path);
  if (!entries) throw new FileProblem(path, `there is no roster. One looks like: ${ROSTER_EXAMPLE}`);
  return checkedHere(entries, path, machine);
}

export function checkedHere(entries: readonly RosterEntry[], path: string, machine?: string): RosterEntry[] {
  const names = namesOfThisMachine(machine);
  return entries.filter((entry) => entry.machine === null || names.includes(entry.machine.toLowerCase())).map(
    (entry) => {
      const problem = entry.seat && problemHere(entry.seat);
      return problem
        ? { ...entry, seat: null, problem: new FileProblem(path, `seat ${quoted(entry.name)}: ${problem}`).message }
        : entry;
    },
  );
}

/** Its host name, long or short, and what the board calls it; or only the name that the user has given it. */
function namesOfThisMachine(given: string | undefined): string[] {
  const chosen = given || Deno.env.get("AGENT_STREAM_MACHINE");
  const host = Deno.hostname();
  return (chosen ? [chosen] : [host, host.split(".")[0]!, system.lastingName() || host, ...localBoardNames()]).map((
    name,
  ) => name.toLowerCase());
}

function localBoardNames(): string[] {
  return defaultBoard().filter(({ local }) => local).map(({ name }) => name);
}

/** A board that is missing or broken has no machines. */
function defaultBoard(): MachineConfig[] {
  try {
    return readBoardFile(defaultBoardPath()) ?? [];
  } catch {
    return [];
  }
}

function problemHere(seat: Seat): string | null {
  if (!isFolder(seat.cwd)) return `"cwd" ${quoted(seat.cwd)} is not a folder on this machine.`;
  try {
    if (seat.interactive) interactiveCommand(seat);
    else checkLaunch(seatRunSpec(seat));
    return null;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.message;
  }
}

/** The seats with these names, or all of them when no name is given. */
export function seatsNamed(entries: RosterEntry[], names: string[]): RosterEntry[] {
  const known = entries.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names.length === 0 ? entries : entries.filter(({ name }) => names.includes(name));
  throw new UserError(
    `this machine has no seat ${quoted(unknown)}.${
      didYouMean(unknown, known)
    } \`agent-stream fleet status\` lists them.`,
  );
}

/** The roster's seats that are not among those `here`. */
export function seatsElsewhere(here: readonly RosterEntry[], roster: string | undefined): RosterEntry[] {
  const all = readRosterFile(roster === undefined ? defaultRosterPath() : resolve(roster)) ?? [];
  return all.filter(({ name, machine }) => !here.some((entry) => entry.name === name && entry.machine === machine));
}

/** Whether the default board has any machine but this one. */
export function hasOtherMachines(): boolean {
  return defaultBoard().some(({ local }) => !local);
}

/** Whether the default board has a machine of this name. */
export function isOnBoard(machine: string | null): boolean {
  return defaultBoard().some(({ name }) => name.toLowerCase() === machine?.toLowerCase());
}
