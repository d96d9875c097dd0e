// The machines of a search: how each is sifted, and how the few runs that are found get their health.
import { readRegularFile } from "../../base/os/files.ts";
import { basename, resolve } from "../../base/os/paths.ts";
import { USUAL_ROOT } from "../../store/config/board-file.ts";
import { isRecord, MAX_FILE_BYTES, recordPath, runsFolder } from "../../store/record/layout.ts";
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
  /** Of some records on this computer, the `count` that ended last and not before `from`, and all that do not say when. */
  newest(records: readonly string[], count: number, from: number): string[];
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
    newest(records, count, from): string[] {
      if (records.length <= count && from === -Infinity) return [...records];
      const dated = records.map((record) => ({ record, ended: endTime(`${machine.roots[0]}/${record}`) }));
      const ended = dated.filter(({ ended }) => ended >= from)
        .sort((a, b) => b.ended - a.ended || (a.record < b.record ? 1 : -1));
      return [...dated.filter(({ ended }) => Number.isNaN(ended)), ...ended.slice(0, count)].map(({ record }) =>
        record
      );
    },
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

/** Null where all must be read. */
async function readFew(machine: Machine, records: readonly string[]): Promise<RunEntry[] | null> {
  const { remote, roots, name, boardFile } = machine;
  if (remote || records.length > MAX_READ_SINGLY) return null;
  const dirs = records.map((record) => resolve(record, roots[0])).filter(isRecord);
  const entries = await readAll(Object.assign(new LocalMachine(dirs, { name: name ?? undefined }), { boardFile }));
  const isInDoubt = ({ name, open, needsPerson }: RunEntry): boolean => name !== null && !open && needsPerson;
  if (!entries.some(isInDoubt)) return entries;
  // A failure stops needing a person once a newer run has its name.
  const { current } = await new BoardMonitor([machine]).fold({ newest: 0 }).once();
  const alarms = new Set(current.map(({ key }) => key));
  return entries.map((entry) => isInDoubt(entry) ? { ...entry, needsPerson: alarms.has(entry.key) } : entry);
}

/** At a small part of the cost of parsing the state. NaN when it does not say. */
function endTime(dir: string): number {
  const { text } = readRegularFile(recordPath(dir, "state"), MAX_FILE_BYTES);
  return Date.parse(/"ended_at": ?"([^"]+)"/.exec(text ?? "")?.[1] ?? "");
}
