import type { RunEntry } from "../../monitor/entry.ts";
import { ProcessTree } from "../../base/processes/process-tree.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { FILES } from "../../store/record/layout.ts";
import { describeError } from "../../base/os/errors.ts";
import { fileInfo, listFolder } from "../../base/os/files.ts";
import { basename } from "../../base/os/paths.ts";
import { removeWorktree, unmergedWork } from "../../store/worktree-removal.ts";

/** A run goes when any rule that is given says so. */
export interface PruneRules {
  olderThanMs?: number;
  /** How many of the newest runs that are over to keep. */
  keep?: number;
  /** For all records together. */
  maxBytes?: number;
}

export interface Pruned {
  id: string;
  bytes: number;
  /** Why it stays although a rule would remove it; null when it goes. */
  spared: string | null;
  failed: boolean;
  /** A worktree that goes with it. */
  worktree: string | null;
}

/** Applies the rules to the runs of this computer, oldest first, and tells of each run that a rule touches. */
export function* prune(runs: readonly RunEntry[], rules: PruneRules, dryRun: boolean, now: number): Generator<Pruned> {
  // A folder whose state is not ours to read may not be ours at all.
  const records = runs.filter(({ snapshot, state }) => snapshot && state).sort((a, b) =>
    (a.changed ?? 0) - (b.changed ?? 0) || modified(a) - modified(b)
  );
  const over = records.filter(({ open }) => !open);
  const sizes = new Map(rules.maxBytes === undefined ? [] : records.map((run) => [run, sizeOf(run.snapshot!.dir)]));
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
    const spared = reasonToSpare(run) ?? (worktree ? unmergedWork(worktree) : null) ??
      (seat && newestOfName.get(run.name) === run
        ? "it is the last run of a roster seat, which would start again without it"
        : null);
    const pruned = { id: basename(dir), bytes: sizes.get(run) ?? sizeOf(dir), spared, failed: false, worktree: null };
    if (spared !== null) {
      yield pruned;
      continue;
    }
    try {
      if (!dryRun && lastUser) removeWorktree(lastUser);
      if (!dryRun) Deno.removeSync(dir, { recursive: true });
      users.pop();
      excessBytes -= pruned.bytes;
      yield { ...pruned, worktree: lastUser?.path ?? null };
    } catch (error) {
      yield { ...pruned, spared: describeError(error), failed: true };
    }
  }
}

function reasonToSpare({ snapshot }: RunEntry): string | null {
  const { dir, heartbeat } = snapshot!;
  const stranger = listFolder(dir).find(({ name, isDirectory }) => isDirectory && name !== FILES.control);
  if (stranger) return `it holds a folder that is no part of a record (${stranger.name})`;
  const worker = heartbeat?.recorder === "gone" ? heartbeat.beat.worker : null;
  const survivors = worker ? ProcessTree.abandoned(worker, worker.token, heartbeat!.beat.strays).search() : [];
  return survivors.length > 0 ? "it crashed and its worker is still running; `agent-stream stop` cleans that up" : null;
}

function modified({ snapshot }: RunEntry): number {
  return snapshot?.modified ?? 0;
}

/** The reserve is only borrowed, and `log.txt` may be a second name of `events.jsonl`. */
function sizeOf(dir: string): number {
  const files = listFolder(dir).filter(({ name, isFile }) => isFile && name !== FILES.reserve)
    .flatMap(({ name }) => fileInfo(`${dir}/${name}`) ?? []);
  return [...new Map(files.map(({ ino, size }) => [ino, size])).values()].reduce((sum, size) => sum + size, 0);
}
