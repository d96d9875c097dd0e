// Removes a run's worktree, and keeps its work under a ref.
import * as v from "valibot";
import { tryParse } from "../../base/json/narrow.ts";
import { errorMessage } from "../../base/os/errors.ts";
import { fileInfo } from "../../base/os/files.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { discardedRef, removeWorktree } from "../../store/worktree.ts";
import { requireAvailable } from "../available-actions.ts";
import { Refusal } from "../control/refusal.ts";
import { runRemotely } from "../control/remote.ts";
import { FoldersInUse } from "../upkeep/folders-in-use.ts";
import * as git from "./merge-git.ts";
import { commitWork, findWork, recordDisposition, snapshotWork, type Work, worktreeOf } from "./merge-source.ts";
import { lockRepository, type MergeOptions } from "./merge.ts";

const resultSchema = v.object({
  ...v.entriesFromList(["id", "name", "machine"], v.nullable(v.string())),
  /** The `ref` in `repository` holds the work, as `commit`. `branch` is the name that it had. */
  ...v.entriesFromList(["repository", "ref", "commit", "branch"], v.string()),
});
export type DiscardResult = v.InferOutput<typeof resultSchema>;

/** Discards a run's work, here or on another machine. Doing it again finishes the job, or only tells the same. */
export async function discardRun(entry: RunEntry, options: MergeOptions = {}): Promise<DiscardResult> {
  requireAvailable(entry, "discard", "discarded");
  const who = { id: entry.id, name: entry.name, machine: entry.machine.name };
  if (entry.machine.remote) {
    const { text } = await runRemotely(entry.machine, ["discard", "--json", entry.snapshot!.dir]);
    const said = v.safeParse(resultSchema, tryParse(text));
    if (said.success) return { ...said.output, ...who };
    throw new Refusal("may-have-acted", `${who.machine}: its answer cannot be read. Discarding again is safe.`);
  }
  const worktree = worktreeOf(entry);
  const { repository, path, branch } = worktree;
  using _lock = await lockRepository(repository, (await git.gitFolders(repository)).shared, options);
  const work = await findWork(entry, worktree);
  const inUse = new FoldersInUse(work.runs.map(({ snapshot }) => snapshot!.dir));
  const busy = new Refusal("still-running", `a run or another process is working in ${path}. End or leave it first.`);
  if (inUse.look().has(path)) throw busy;

  const ref = discardedRef(branch);
  const commit = await keepWork(work, ref);
  try {
    if (!await removeWorktree(worktree, (movedTo) => inUse.look().has(movedTo))) throw busy;
  } catch (error) {
    if (error === busy) throw error;
    // Git moves no worktree with submodules. They hold no work of their own, or `keepWork` had refused.
    const forced = fileInfo(`${path}/.gitmodules`) &&
      await git.tryGit(repository, "worktree", "remove", "--force", path);
    if (forced?.code !== 0) throw new Refusal("git-failed", `its worktree cannot be removed: ${errorMessage(error)}`);
    await git.tryGit(repository, "branch", "-D", branch);
  }
  // Work that was merged stays merged.
  const runs = work.runs.filter(({ state }) => state?.disposition?.status !== "merged");
  recordDisposition({ ...work, runs }, { status: "discarded", ref, commit });
  return { ...who, repository, ref, commit, branch };
}

/** Points `ref` at a commit from which all of the work can be reached. */
async function keepWork(work: Work, ref: string): Promise<string> {
  const { repository, path, branch } = work.worktree;
  const kept = await git.findCommit(repository, ref);
  if (kept && !fileInfo(path)) return kept;
  const snapshot = await snapshotWork(work, true);
  let { commit } = snapshot;
  // The agent may have left its branch, with commits on it.
  for (const other of [await git.findCommit(repository, `refs/heads/${branch}`), kept]) {
    if (!other || await git.isAncestor(repository, other, commit)) continue;
    const message = `Keep the earlier commits of ${branch}`;
    commit = await git.makeCommit(repository, { tree: snapshot.tree, parents: [commit, other], message, draft: true });
  }
  await git.requireGit(repository, "update-ref", ref, commit);
  await commitWork(work, snapshot);
  return commit;
}
