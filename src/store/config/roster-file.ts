import * as v from "valibot";
import { PERMISSIONS } from "../../model/state/requests.ts";
import { asObject, asString } from "../../base/json/narrow.ts";
import { isRunName, RUN_NAME_RULE } from "../record/layout.ts";
import { didYouMean, quoted } from "../../base/os/errors.ts";
import { dirname, resolve } from "../../base/os/paths.ts";
import { configFolder, expandHome } from "./folders.ts";
import { checkSchema, choiceSchema, FileProblem, objectSchema, readUserJson } from "../../base/user-files/read.ts";

const MAX_SEATS = 500;
export const ROSTER_EXAMPLE =
  '{"seats": [{"name": "docs", "cwd": "~/project", "agent": "claude", "task": "fix the docs"}]}';

const argumentList = v.array(v.string(), 'must be a list of arguments, such as ["make", "test"].');

const SEAT_KEYS = {
  name: v.pipe(v.string(), v.check(isRunName, `must be ${RUN_NAME_RULE}.`)),
  cwd: v.nullish(v.string(), "~"),
  agent: v.nullish(v.string(), null),
  task: v.nullish(v.string(), null),
  command: v.nullish(v.pipe(argumentList, v.minLength(1, "must name a program.")), null),
  machine: v.nullish(v.string(), null),
  interactive: v.nullish(v.boolean(), false),
  restart: v.nullish(choiceSchema(["crashed", "always"]), "crashed"),
  resume: v.nullish(v.boolean(), false),
  model: v.nullish(v.string(), null),
  permission: v.nullish(choiceSchema(PERMISSIONS), null),
  agent_args: v.nullish(argumentList, []),
  verify: v.nullish(v.pipe(v.string(), v.trim(), v.nonEmpty("must be a command.")), null),
  retries: v.nullish(
    v.pipe(v.number(), v.integer("must be a whole number."), v.minValue(0, "cannot be negative.")),
    null,
  ),
};
const seatEntry = objectSchema(SEAT_KEYS);
const rosterFile = objectSchema({
  seats: v.pipe(v.array(v.unknown()), v.maxLength(MAX_SEATS, `has more than ${MAX_SEATS} entries.`)),
});

/** `cwd` is absolute. */
export type Seat = v.InferOutput<typeof seatEntry>;

/** One entry of the roster: a seat, or why it is not one. A bad entry never spoils the others. */
export type RosterEntry =
  & { name: string; machine: string | null }
  & ({ seat: Seat; problem: null } | { seat: null; problem: string });

export function defaultRosterPath(): string {
  return `${configFolder()}/roster.json`;
}

/** Null when there is no such file. Throws a `FileProblem` only when the file as a whole is broken. */
export function readRosterFile(path: string): RosterEntry[] | null {
  const value = readUserJson(path);
  return value === undefined ? null : rosterFrom(path, value);
}

export function rosterFrom(path: string, value: unknown): RosterEntry[] {
  const entries: RosterEntry[] = [];
  for (const [at, written] of checkSchema(path, rosterFile, value).seats.entries()) {
    const given = asString(asObject(written).name);
    const machine = asString(asObject(written).machine);
    const name = given !== null && isRunName(given) ? given : `#${at + 1}`;
    try {
      const seat = checkSeat(path, written, `seat ${given === null ? at + 1 : quoted(given)}`);
      // Seats that are tied to different machines never meet.
      if (entries.some((other) => other.name === name && (!machine || !other.machine || other.machine === machine))) {
        throw new FileProblem(path, `seat ${at + 1}: the "name" ${quoted(name)} is a duplicate of an earlier seat's.`);
      }
      entries.push({ name, machine, seat, problem: null });
    } catch (error) {
      if (!(error instanceof FileProblem)) throw error;
      entries.push({ name, machine, seat: null, problem: error.message });
    }
  }
  return entries;
}

function checkSeat(path: string, written: unknown, label: string): Seat {
  const known = Object.keys(SEAT_KEYS);
  const unknown = Object.keys(asObject(written)).find((key) => !known.includes(key));
  const refuse = (problem: string): FileProblem => new FileProblem(path, `${label}: ${problem}`);
  if (unknown !== undefined) {
    throw refuse(`unknown key ${quoted(unknown)}.${didYouMean(unknown, known) || ` A seat has: ${known.join(", ")}.`}`);
  }
  const seat = checkSchema(path, seatEntry, written, label);
  if (seat.agent === null && seat.command === null) throw refuse('it needs an "agent" or a "command".');
  if (seat.interactive && seat.permission !== null) {
    throw refuse('"permission" is for headless seats; this one asks in its own window.');
  }
  if (seat.interactive && seat.verify !== null) throw refuse('"verify" is for headless seats, whose work has an end.');
  if (seat.retries !== null && seat.verify === null) {
    throw refuse('"retries" needs a "verify" whose failure it can retry.');
  }
  // An argument with a space in it may be a shell's script, and the shell then does its own expanding.
  const command = seat.command?.map((word, at) => at > 0 && /\s|^~$/.test(word) ? word : expandHome(word)) ?? null;
  return { ...seat, command, cwd: resolve(expandHome(seat.cwd), dirname(path)) };
}
