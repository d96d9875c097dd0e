// Brings runs' work home, one at a time: commit what is left, merge apart, check the result, and only then move the branch.
import { errorMessage, quoted, UserError } from "../../base/os/errors.ts";
import { git as runGit } from "../../base/os/git.ts";
import { tryLock } from "../../base/os/lock.ts";
import { sleep } from "../../base/os/time.ts";
import { succeeded } from "../../model/state/outcome.ts";
import { localRuns } from "../../monitor/board-monitor.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { isAvailable, requireAvailable } from "../available-actions.ts";
import { Refusal } from "../control/refusal.ts";
import { checkCommit, DEFAULT_CHECK_MS, removeCheckFolders } from "./merge-check.ts";
import { filesInTheWay, moveCheckout, recoverCheckout, type Recovery } from "./merge-checkout.ts";
import * as git from "./merge-git.ts";
import { mergeRemotely } from "./merge-remote.ts";
import { type MergeResult, mergeResult } from "./merge-result.ts";
import * as source from "./merge-source.ts";

/** How often a merge starts again because the branch has moved during its check. */
const MAX_TRIES = 3;
const FOUND_UNMERGED: readonly (string | null)[] = ["conflict", "in-the-way", "check-failed"];

export type MergeProgress =
  | { kind: "waiting"; repository: string }
  | { kind: "checking"; run: RunEntry; command: string }
  | { kind: "recovered" } & Recovery;

export interface MergeOptions {
  /** Predicts conflicts, runs no check, and changes nothing. */
  dryRun?: boolean;
  /** Takes only work that is as it was when its check passed. */
  onlyVerified?: boolean;
  /** Replaces each run's own check. */
  verify?: string;
  timeoutMs?: number;
  /** Stops a check or a wait, and makes the merge throw the signal's reason. */
  signal?: AbortSignal;
  onProgress?(progress: MergeProgress): void;
}

type Found = Partial<MergeResult> & Pick<MergeResult, "status">;

/** What the merges so far have done to one checkout. In a dry run, `head` is where they would have left its branch. */
interface Earlier {
  head?: string;
  merged: MergeResult[];
}

/** Merges each run into the branch that is checked out where it was started. One that fails does not stop the rest. */
export async function* mergeRuns(
  entries: readonly RunEntry[],
  options: MergeOptions = {},
): AsyncGenerator<MergeResult> {
  const checkouts = new Map<string, Earlier>();
  const remote = new Map<RunEntry, MergeResult>();
  for (const entry of entries) {
    options.signal?.throwIfAborted();
    const who = { id: entry.id, name: entry.name, machine: entry.machine.name };
    try {
      if (options.onlyVerified && entry.state?.verification?.status !== "passed" && !entry.open) {
        yield mergeResult({ ...who, status: "skipped", code: "not-verified", reason: whyUnverified(entry) });
        continue;
      }
      requireAvailable(entry, "merge", "merged");
      if (entry.machine.remote) {
        const batch = entries.filter((each) =>
          each === entry || (options.dryRun && each.machine.name === who.machine && isAvailable(each, "merge"))
        );
        if (!remote.has(entry)) (await mergeRemotely(batch, options)).forEach((got, at) => remote.set(batch[at]!, got));
        yield remote.get(entry)!;
        continue;
      }
      const worktree = source.worktreeOf(entry);
      const earlier = checkouts.get(worktree.repository) ?? { merged: [] };
      checkouts.set(worktree.repository, earlier);
      const { shared } = await git.gitFolders(worktree.repository);
      await git.requireRecentGit(worktree.repository);
      using _lock = options.dryRun ? null : await lockRepository(worktree.repository, shared, options);
      const work = await source.findWork(entry, worktree);
      const found = await mergeWork(work, earlier, options).catch((error) => notMerged(error, options));
      const result = mergeResult({ ...who, ...found });
      if (result.status === "merged" || result.status === "would-merge") earlier.merged.push(result);
      yield options.dryRun ? result : record(work, result);
    } catch (error) {
      yield mergeResult({ ...who, ...notMerged(error, options) });
    }
  }
}

/** For `--verified`: the latest run of each worktree of this checkout that is not dealt with yet, oldest first. */
export async function unmergedRuns(folder: string): Promise<RunEntry[]> {
  const top = await runGit(folder, "rev-parse", "--show-toplevel");
  if (!top.ok) {
    throw new UserError(
      `--verified merges the runs of the repository that you are in, and ${quoted(folder)} is in none.`,
    );
  }
  const runs = (await localRuns()).filter(({ state, snapshot }) =>
    state?.worktree && readHeader(snapshot!.dir).worktree?.repository === top.text
  );
  const chains = [...Map.groupBy(runs, ({ state }) => state!.worktree!.path).values()].map(source.inOrder);
  // An open run is an obstacle only where there was a pass to merge.
  const hadPass = (chain: RunEntry[]): boolean => chain.some(({ state }) => state!.verification?.status === "passed");
  const latest = chains.filter((chain) => !chain.at(-1)!.open || hadPass(chain)).map((chain) => chain.at(-1)!)
    .filter(({ state }) => (state!.disposition?.status ?? "not-merged") === "not-merged");
  const written = ({ snapshot }: RunEntry): number => snapshot!.modified ?? 0;
  return source.inOrder(latest.sort((a, b) => written(a) - written(b)));
}

/** Waits until no other merge or discard is at work in a repository, and clears up after one that was killed. */
export async function lockRepository(
  repository: string,
  shared: string,
  { signal, onProgress }: MergeOptions = {},
): Promise<Disposable> {
  let lock;
  for (let tries = 0; !(lock = tryLock(`${shared}/agent-stream-merge.mutex`)); tries++) {
    if (tries === 0) onProgress?.({ kind: "waiting", repository });
    signal?.throwIfAborted();
    await sleep(100);
  }
  try {
    const recovery = await recoverCheckout(shared);
    if (recovery) onProgress?.({ kind: "recovered", ...recovery });
    await removeCheckFolders(repository, shared);
    return lock;
  } catch (error) {
    lock[Symbol.dispose]();
    throw error;
  }
}

async function mergeWork(work: source.Work, earlier: Earlier, options: MergeOptions): Promise<Found> {
  const { dryRun = false, signal } = options;
  const { worktree: { repository, path, base }, latest, header } = work;
  requireAvailable(latest, "merge", "merged");
  const { own, shared } = await git.gitFolders(repository);
  const ref = await git.checkedOutRef(repository);
  refuseUnfinished(repository, own);
  if (!ref) throw new Refusal("no-branch", `${repository} is on no branch. \`git switch\` to the one to merge into.`);
  const into = ref.replace(/^refs\/heads\//, "");
  const snapshot = await source.snapshotWork(work, dryRun);
  const worktreeGit = await git.gitFolders(path).catch(() => null);
  if (worktreeGit) refuseUnfinished(path, worktreeGit.own);
  if (options.onlyVerified) requireFreshPass(latest, snapshot.tree);
  if (!dryRun) await source.commitWork(work, snapshot);
  if (snapshot.commit === base) return { status: "no-changes", into };
  const check = options.verify ?? header.spec?.verify ?? null;

  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const from = earlier.head ?? await git.requireGit(repository, "rev-parse", "--verify", ref);
    if (await git.isAncestor(repository, snapshot.commit, from)) return { status: "already-merged", into };
    if (options.onlyVerified && !await git.isAncestor(repository, base, from)) {
      const what = `it started from a commit that ${into} does not have, and would bring that too.`;
      throw new Refusal("other-base", `${what} To merge it all the same, name it.`);
    }
    const { tree, conflicts } = await git.mergeTrees(repository, from, snapshot.commit);
    if (conflicts) return conflict(into, conflicts, earlier);
    const changes = await git.changesBetween(repository, from, tree);
    const obstacle = await inTheWay(repository, into, changes);
    if (obstacle) return obstacle;
    const message = `Merge ${latest.name ?? latest.id}: ${source.subject(work)}`;
    const to = await git.makeCommit(repository, { tree, parents: [from, snapshot.commit], message, draft: dryRun });
    const files = changes.map(({ path }) => path);
    if (dryRun) {
      earlier.head = to;
      return { status: "would-merge", into, check, files };
    }
    if (check !== null) {
      options.onProgress?.({ kind: "checking", run: latest, command: check });
      const timeoutMs = options.timeoutMs ?? header.spec?.timeoutMs ?? DEFAULT_CHECK_MS;
      await checkCommit(work, shared, to, { command: check, timeoutMs, signal });
      // The user has had time to carry on.
      refuseUnfinished(repository, own);
      if (await git.checkedOutRef(repository) !== ref) {
        throw new Refusal("checkout-busy", `${repository} left ${into} during the check. Merge it again.`);
      }
      const obstacle = await inTheWay(repository, into, changes);
      if (obstacle) return obstacle;
    }
    signal?.throwIfAborted();
    if (await moveCheckout(shared, { checkout: repository, gitFolder: own, ref, from, to })) {
      return { status: "merged", into, commit: to, check, files };
    }
  }
  throw new Refusal(
    "checkout-busy",
    `${into} moved during each of ${MAX_TRIES} tries. Merge it again when it is still.`,
  );
}

function refuseUnfinished(checkout: string, gitFolder: string): void {
  const operation = git.unfinishedOperation(gitFolder);
  if (!operation) return;
  throw new Refusal("checkout-busy", `${checkout} is in the middle of a ${operation}. Finish or abort that first.`);
}

function requireFreshPass(run: RunEntry, tree: string): void {
  const { verification } = run.state!;
  if (verification?.status !== "passed" || !succeeded(run.state!)) {
    throw new Refusal("not-verified", whyUnverified(run));
  }
  if (verification.tree === tree) return;
  throw new Refusal("stale-pass", "its files have changed since its check passed. Name it to check and merge it now.");
}

function whyUnverified({ state, health }: RunEntry): string {
  if (state?.verification?.status === "failed") return "its check failed.";
  return health === "done" ? "it was not checked." : `the run is ${health}.`;
}

function conflict(into: string, files: string[], { merged }: Earlier): Found {
  const conflicting = new Set(files);
  const rivals = merged.filter((each) => each.files.some((file) => conflicting.has(file)));
  const names = rivals.map(({ name, id }) => name ?? id).join(", ");
  const reason = `it conflicts with ${names || into}${files.length > 0 ? ` in ${git.nameFiles(files)}` : ""}.`;
  return { status: "not-merged", code: "conflict", reason, into, files, conflicts_with: rivals.map(({ id }) => id!) };
}

async function inTheWay(checkout: string, into: string, changes: git.Change[]): Promise<Found | null> {
  const files = await filesInTheWay(checkout, changes);
  const reason = `it would overwrite your uncommitted ${git.nameFiles(files)}. Commit, stash or move that first.`;
  return files.length === 0 ? null : { status: "not-merged", code: "in-the-way", reason, into, files };
}

function notMerged(error: unknown, { signal }: MergeOptions): Found {
  signal?.throwIfAborted();
  return { status: "not-merged", code: error instanceof Refusal ? error.code : "failed", reason: errorMessage(error) };
}

/** Notes a result in the records. The branch has moved or not, whatever comes of this. */
function record(work: source.Work, result: MergeResult): MergeResult {
  const { status, into, commit, check, reason } = result;
  const isMerged = status === "merged" || status === "already-merged";
  // What an earlier merge or a discard wrote is still true, unless git has just found work that the branch lacks.
  const isSettled = (work.latest.state?.disposition?.status ?? "not-merged") !== "not-merged";
  if (status === "no-changes" || (isSettled && status !== "merged" && !FOUND_UNMERGED.includes(result.code))) {
    return result;
  }
  const runs = work.runs.filter((run) => run === work.latest || run.state?.disposition?.status !== "merged");
  try {
    source.recordDisposition({ ...work, runs }, {
      status: isMerged ? "merged" : "not-merged",
      into,
      commit,
      check,
      reason,
    });
    return result;
  } catch (error) {
    return { ...result, reason: reason ?? `its record could not be updated: ${errorMessage(error)}` };
  }
}
