import * as v from "valibot";
import { quoted } from "../../base/os/errors.ts";
import { configFolder } from "./folders.ts";
import { checkSchema, FileProblem, objectSchema, readUserJson } from "../../base/user-files/read.ts";

const MACHINE_NAME = /^[\w.-]{1,24}$/;
export const USUAL_ROOT = "~/.agent-stream/runs";
const MAX_MACHINES = 200;

export const BOARD_EXAMPLE =
  '{"machines": [{"name": "here", "local": true}, {"name": "build", "ssh": "me@build.example"}]}';

export interface MachineConfig {
  name: string;
  /** The ssh destination. */
  ssh: string;
  /** The runs folder there, as typed. Null means the usual one. */
  root: string | null;
  local: boolean;
  /** Where agent-stream is, when it is not on the PATH there. */
  bin: string | null;
  /** Whether Herdr's own agents there are listed too. */
  herdr: boolean;
}

const path = v.pipe(v.string(), v.regex(/^[^\0\n\r]+$/, "must be a path on one line."));

const boardFile = objectSchema({
  machines: v.pipe(
    v.array(v.unknown()),
    v.minLength(1, `needs at least one machine, as in ${BOARD_EXAMPLE}`),
    v.maxLength(MAX_MACHINES, `has more than ${MAX_MACHINES} entries.`),
  ),
});

const machineEntry = objectSchema({
  name: v.pipe(v.string(), v.regex(MACHINE_NAME, "must be 1 to 24 letters, digits or . _ -")),
  ssh: v.optional(v.string()),
  root: v.optional(path),
  local: v.optional(v.boolean(), false),
  bin: v.optional(path),
  herdr: v.optional(v.boolean(), false),
});

export function defaultBoardPath(): string {
  return `${configFolder()}/board.json`;
}

/** The machines in file order; null when there is no such file. Throws a `FileProblem` for a broken one. */
export function readBoardFile(file: string): MachineConfig[] | null {
  const value = readUserJson(file);
  if (value === undefined) return null;
  const names = new Set<string>();
  return checkSchema(file, boardFile, value).machines.map((entry, at) => {
    const { name, ssh = name, root = null, bin = null, ...rest } = checkSchema(
      file,
      machineEntry,
      entry,
      `machine ${at + 1}`,
    );
    if (names.has(name)) throw new FileProblem(file, `two machines have the "name" ${quoted(name)}.`);
    names.add(name);
    // Anything else could be taken by ssh for an option, or for a command.
    if (!rest.local && !/^[^-\s\p{Cc}][^\s\p{Cc}]*$/u.test(ssh)) {
      throw new FileProblem(
        file,
        `machine ${quoted(name)}: "ssh" must be one destination such as me@host, not ${
          quoted(ssh)
        }. Options go in ~/.ssh/config.`,
      );
    }
    return { name, ssh, root, bin, ...rest };
  });
}
