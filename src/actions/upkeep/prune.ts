import { localRuns } from "../../monitor/board-monitor.ts";
import { emptyTrash, lockPruning, removeRecord, removeUnclaimedFolders } from "../../store/record/remove.ts";
import { byName, decideRestart } from "../fleet/restart-policy.ts";
import { isSeatStart } from "../fleet/seat-runs.ts";
import { FoldersInUse } from "./folders-in-use.ts";
import { byLastChange, type RunEntry } from "../../monitor/entry.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { FILES } from "../../store/record/layout.ts";
import { describeError } from "../../base/os/errors.ts";
import { fileInfo, listFolder } from "../../base/os/files.ts";
import { basename } from "../../base/os/paths.ts";
import { removeWorktree, unmergedWork, type WorktreeDoubt, worktreeRemains } from "../../store/worktree.ts";
import type { Worktree } from "../../model/run-spec.ts";
import { abandonedTree } from "../control/stop.ts";
import { isQueued } from "../../model/queue.ts";

/** A run goes when any rule that is given says so. */
export interface PruneRules {
  olderThanMs?: number;
  /** How many of the newest runs that are over to keep. */
  keep?: number;
  /** For all records together. */
  maxBytes?: number;
}

export type Spared =
  | { kind: "foreign-folder"; name: string }
  | { kind: "worker-running" | "last-of-seat" | "awaited" }
  | { kind: WorktreeDoubt; worktree: Worktree }
  | { kind: "in-use"; folder: string }
  | { kind: "use-unknown"; record: string }
  | { kind: "failed"; message: string };

export interface Pruned {
  id: string;
  bytes: number;
  /** Why it stays although a rule would remove it; null when it goes. */
  spared: Spared | null;
  /** A worktree that goes with it. */
  worktree: string | null;
}

/** Applies the rules to the runs of this computer, oldest first, and tells of each run that a rule touches. */
export async function* prune(rules: PruneRules, dryRun: boolean): AsyncGenerator<Pruned> {
  using _lock = dryRun ? null : await lockPruning();
  try {
    yield* pruneRuns(await localRuns(), rules, dryRun, Date.now());
  } finally {
    if (!dryRun) removeUnclaimedFolders();
    if (!dryRun) emptyTrash();
  }
}

async function* pruneRuns(
  runs: readonly RunEntry[],
  rules: PruneRules,
  dryRun: boolean,
  now: number,
): AsyncGenerator<Pruned> {
  // A folder whose state is not ours to read may not be ours at all, unless a dead recorder's heartbeat is in it.
  const records = runs.filter(({ snapshot, state, health }) => snapshot && (state || health === "crashed"))
    .sort(byLastChange);
  const over = records.filter(({ open }) => !open);
  const sizes = new Map(
    rules.maxBytes === undefined ? [] : records.map((run) => [run, recordBytes(run.snapshot!.dir)]),
  );
  let excessBytes = [...sizes.values()].reduce((sum, size) => sum + size, 0) - (rules.maxBytes ?? Infinity);
  const runsOfName = byName(records);
  const seatRuns = new Map<string | null, RunEntry[]>();
  const inUse = new FoldersInUse(over.map(({ snapshot }) => snapshot!.dir));
  const awaited = new Set(records.flatMap(({ state }) => isQueued(state) ? state!.queue!.after ?? [] : []));
  const worktreeUsers = Map.groupBy(
    records,
    ({ snapshot, state }) => (state ?? readHeader(snapshot!.dir)).worktree?.path,
  );

  for (const [at, run] of over.entries()) {
    const isDue = now - (run.changed ?? now) >= (rules.olderThanMs ?? Infinity) ||
      over.length - at > (rules.keep ?? Infinity) ||
      excessBytes > 0;
    if (!isDue) continue;
    const { dir } = run.snapshot!;
    const { worktree } = readHeader(dir);
    const users = worktreeUsers.get(worktree?.path ?? "") ?? [];
    const lastUser = worktree && users.length <= 1 && worktreeRemains(worktree) ? worktree : null;
    if (!seatRuns.has(run.name)) seatRuns.set(run.name, runsThatSettleSeat(runsOfName.get(run.name) ?? []));
    const spared: Spared | null = awaited.has(basename(dir))
      ? { kind: "awaited" }
      : await reasonToSpare(run, worktree) ??
        (seatRuns.get(run.name)!.includes(run) ? { kind: "last-of-seat" } : whoUses(inUse, dir, lastUser));
    const pruned = { id: basename(dir), bytes: sizes.get(run) ?? recordBytes(dir), spared, worktree: null };
    if (spared !== null) {
      yield pruned;
      continue;
    }
    try {
      // A run may have started there since the last look.
      const isWanted = (movedTo: string): boolean =>
        inUse.look().has(movedTo) || inUse.has(lastUser!.path) || inUse.newcomerIsLost || inUse.unreadable !== null;
      if (!dryRun && lastUser && !await removeWorktree(lastUser, isWanted)) {
        yield { ...pruned, spared: { kind: "in-use", folder: lastUser.path } };
        continue;
      }
      if (!dryRun) removeRecord(dir);
      users.pop();
      excessBytes -= pruned.bytes;
      yield { ...pruned, worktree: lastUser?.path ?? null };
    } catch (error) {
      yield { ...pruned, spared: { kind: "failed", message: describeError(error) } };
    }
  }
}

/** Of the runs with one name, oldest first, those from which the fleet knows whether to start its seat again. */
function runsThatSettleSeat(runs: readonly RunEntry[]): RunEntry[] {
  const start = runs.findLast(isSeatStart);
  if (!start) return [];
  const { kind, run } = decideRestart("crashed", runs.filter(({ open }) => !open), Date.now());
  const isSettledByAnother = (kind === "finished" || kind === "failed") &&
    decideRestart("crashed", [start], Date.now()).kind !== kind;
  return isSettledByAnother ? [start, run] : [start];
}

function whoUses(inUse: FoldersInUse, dir: string, worktree: Worktree | null): Spared | null {
  if ((worktree ? inUse.look() : inUse.lookIfStale()).has(dir)) return { kind: "in-use", folder: dir };
  if (!worktree) return null;
  if (inUse.has(worktree.path)) return { kind: "in-use", folder: worktree.path };
  return inUse.unreadable === null ? null : { kind: "use-unknown", record: inUse.unreadable };
}

async function reasonToSpare({ snapshot }: RunEntry, worktree?: Worktree | null): Promise<Spared | null> {
  const { dir } = snapshot!;
  const stranger = listFolder(dir).find(({ name, isDirectory }) =>
    isDirectory && name !== FILES.control && name !== FILES.agentFiles
  );
  if (stranger) return { kind: "foreign-folder", name: stranger.name };
  if (snapshot!.heartbeat && abandonedTree(dir)?.search().length) return { kind: "worker-running" };
  const kind = worktree && await unmergedWork(worktree);
  return kind ? { kind, worktree } : null;
}

/** The reserve is only borrowed, and `log.txt` may be a second name of `events.jsonl`. */
function recordBytes(dir: string): number {
  const files = listFolder(dir).filter(({ name, isFile }) => isFile && name !== FILES.reserve)
    .flatMap(({ name }) => fileInfo(`${dir}/${name}`) ?? []);
  return [...new Map(files.map(({ ino, size }) => [ino, size])).values()].reduce((sum, size) => sum + size, 0);
}
