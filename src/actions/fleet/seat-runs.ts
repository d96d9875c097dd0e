import { localRuns } from "../../monitor/board-monitor.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import type { RecordSnapshot, Seats } from "../../monitor/machine.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { seatEndingsFolder } from "../../store/seat-endings.ts";

/** Whether the fleet started this run, rather than `send` or a person. Of another machine's, only the state is known. */
export function isSeatStart({ machine, snapshot }: RunEntry): boolean {
  return snapshot !== null && isSeatRecord(snapshot, machine.remote !== null);
}

/** What a machine that folds its old runs must know of the seats. */
export function seatsToRead(entries: readonly { name: string }[], isRemote = false): Seats {
  return { names: entries.map(({ name }) => name), isStart: (snapshot) => isSeatRecord(snapshot, isRemote) };
}

function isSeatRecord({ dir, file: { state } }: RecordSnapshot, isRemote: boolean): boolean {
  if (state?.continues && !state.resume) return false;
  return isRemote || readHeader(dir).seat === true;
}

/** The last runs of this computer's seats whose records are not among `runs` any more. */
export async function deletedSeatRuns(runs: readonly RunEntry[]): Promise<RunEntry[]> {
  const saved = (await localRuns(seatEndingsFolder())).filter(({ state }) => state?.status === "ended");
  return saved.filter(({ id }) => !runs.some((run) => run.id === id && run.state))
    .map((run) => ({ ...run, needsPerson: false }));
}
