import type { RunEntry } from "../../monitor/entry.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { FILES } from "../../store/record/layout.ts";
import { describeError } from "../../base/os/errors.ts";
import { fileInfo, listFolder } from "../../base/os/files.ts";
import { basename } from "../../base/os/paths.ts";
import { removeWorktree, unmergedWork, type WorktreeDoubt } from "../../store/worktree.ts";
import type { Worktree } from "../../model/run-spec.ts";
import { abandonedTree } from "../control/stop.ts";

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
  | { kind: "worker-running" | "last-of-seat" }
  | { kind: WorktreeDoubt; worktree: Worktree }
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
export async function* prune(
  runs: readonly RunEntry[],
  rules: PruneRules,
  dryRun: boolean,
  now: number,
): AsyncGenerator<Pruned> {
  // A folder whose state is not ours to read may not be ours at all.
  const records = runs.filter(({ snapshot, state }) => snapshot && state).sort((a, b) =>
    (a.changed ?? 0) - (b.changed ?? 0) || modified(a) - modified(b)
  );
  const over = records.filter(({ open }) => !open);
  const sizes = new Map(
    rules.maxBytes === undefined ? [] : records.map((run) => [run, recordBytes(run.snapshot!.dir)]),
  );
  let excessBytes = [...sizes.values()].reduce((sum, size) => sum + size, 0) - (rules.maxBytes ?? Infinity);
  const newestOfName = new Map(records.map((run) => [run.name, run]));
  const worktreeUsers = Map.groupBy(
    records.filter(({ state }) => state!.worktree),
    ({ state }) => state!.worktree!.path,
  );

  for (const [at, run] of over.entries()) {
    const isDue = now - (run.changed ?? now) >= (rules.olderThanMs ?? Infinity) ||
      over.length - at > (rules.keep ?? Infinity) ||
      excessBytes > 0;
    if (!isDue) continue;
    const { dir } = run.snapshot!;
    const { seat, worktree } = readHeader(dir);
    const users = worktreeUsers.get(worktree?.path ?? "") ?? [];
    const lastUser = worktree && users.length <= 1 && fileInfo(worktree.path) ? worktree : null;
    const spared: Spared | null = await reasonToSpare(run, worktree) ??
      (seat && newestOfName.get(run.name) === run ? { kind: "last-of-seat" } : null);
    const pruned = { id: basename(dir), bytes: sizes.get(run) ?? recordBytes(dir), spared, worktree: null };
    if (spared !== null) {
      yield pruned;
      continue;
    }
    try {
      if (!dryRun && lastUser) await removeWorktree(lastUser);
      if (!dryRun) Deno.removeSync(dir, { recursive: true });
      users.pop();
      excessBytes -= pruned.bytes;
      yield { ...pruned, worktree: lastUser?.path ?? null };
    } catch (error) {
      yield { ...pruned, spared: { kind: "failed", message: describeError(error) } };
    }
  }
}

async function reasonToSpare({ snapshot }: RunEntry, worktree?: Worktree | null): Promise<Spared | null> {
  const { dir } = snapshot!;
  const stranger = listFolder(dir).find(({ name, isDirectory }) => isDirectory && name !== FILES.control);
  if (stranger) return { kind: "foreign-folder", name: stranger.name };
  if (snapshot!.heartbeat && abandonedTree(dir)?.search().length) return { kind: "worker-running" };
  const kind = worktree && await unmergedWork(worktree);
  return kind ? { kind, worktree } : null;
}

function modified({ snapshot }: RunEntry): number {
  return snapshot?.modified ?? 0;
}

/** The reserve is only borrowed, and `log.txt` may be a second name of `events.jsonl`. */
function recordBytes(dir: string): number {
  const files = listFolder(dir).filter(({ name, isFile }) => isFile && name !== FILES.reserve)
    .flatMap(({ name }) => fileInfo(`${dir}/${name}`) ?? []);
  return [...new Map(files.map(({ ino, size }) => [ino, size])).values()].reduce((sum, size) => sum + size, 0);
}
