// The machines of a search: how each is sifted, and how the few runs that are found get their health.
import { basename, resolve } from "../../base/os/paths.ts";
import { USUAL_ROOT } from "../../store/config/board-file.ts";
import { isRecord, runsFolder } from "../../store/record/layout.ts";
import { allEntries, BoardMonitor } from "../board-monitor.ts";
import type { Board } from "../board.ts";
import type { RunEntry } from "../entry.ts";
import { LocalMachine } from "../local-machine.ts";
import type { Machine } from "../machine.ts";
import type { Sifter } from "./sieve.ts";
import { localSifter } from "./sift-local.ts";
import { remoteSifter } from "./sift-remote.ts";

/** With more records than this, reading the whole folder costs less than finding each. */
const MAX_READ_SINGLY = 5000;

export interface Place {
  name: string | null;
  isLocal: boolean;
  sift: Sifter;
  /** By the names that `sift` gave. Rejects when the machine does not answer. */
  entries(records: readonly string[]): Promise<Map<string, RunEntry>>;
}

/** Without a board, this computer alone. */
export function placesToSearch(board: Board | null): Place[] {
  if (!board) return [makePlace(new LocalMachine([runsFolder()]), localSifter(runsFolder(), true))];
  return board.configs.map((config) => {
    const machine = board.machine(config, false);
    const [root, isUsual] = [machine.roots[0]!, (config.root ?? USUAL_ROOT) === USUAL_ROOT];
    return makePlace(
      machine,
      config.local ? localSifter(root, isUsual) : remoteSifter(board.connection(config), root, isUsual),
    );
  });
}

function makePlace(machine: Machine, sift: Sifter): Place {
  return {
    name: machine.name,
    isLocal: !machine.remote,
    sift,
    async entries(records): Promise<Map<string, RunEntry>> {
      if (records.length === 0) return new Map();
      const entries = await readFew(machine, records) ?? await readAll(machine);
      if (records.includes(".")) return new Map(entries.map((entry) => [".", entry]));
      return new Map(entries.map((entry) => [basename(entry.snapshot!.dir), entry]));
    },
  };
}

async function readAll(machine: Machine): Promise<RunEntry[]> {
  const entries = allEntries(await new BoardMonitor([machine]).once());
  const silence = entries.find(({ kind }) => kind === "no signal");
  if (silence) throw new Error(silence.reason);
  return entries.filter(({ snapshot }) => snapshot);
}

/** Null where the other records matter: a failure stops needing a person once a newer run has its name. */
async function readFew(
  { remote, roots, name, boardFile }: Machine,
  records: readonly string[],
): Promise<RunEntry[] | null> {
  if (remote || records.length > MAX_READ_SINGLY) return null;
  const dirs = records.map((record) => resolve(record, roots[0])).filter(isRecord);
  const entries = await readAll(Object.assign(new LocalMachine(dirs, { name: name ?? undefined }), { boardFile }));
  return entries.some(({ name, open, needsPerson }) => name !== null && !open && needsPerson) ? null : entries;
}
