// The work that a run left in its worktree, as one commit.
import { quoted } from "../../base/os/errors.ts";
import { fileInfo, isFolder } from "../../base/os/files.ts";
import { hashWorkingTree } from "../../base/os/git.ts";
import { dirname } from "../../base/os/paths.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import type { Worktree } from "../../model/run-spec.ts";
import type { Header } from "../../model/state/header.ts";
import type { Disposition } from "../../model/state/run-state.ts";
import { localRuns } from "../../monitor/board-monitor.ts";
import { type RunEntry, startTime } from "../../monitor/entry.ts";
import { saveDisposition } from "../../store/record/disposition.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { isOurs } from "../../store/worktree.ts";
import { Refusal, requireOwner } from "../control/refusal.ts";
import { abandonedTree } from "../control/stop.ts";
import { runArguments } from "../../monitor/requests.ts";
import * as git from "./merge-git.ts";

export interface Work {
  worktree: Worktree;
  /** The runs that share the worktree through `send`, oldest first. */
  runs: RunEntry[];
  /** The last of them, whose check counts. */
  latest: RunEntry;
  header: Header;
}

export interface Snapshot {
  /** Holds all of the work. */
  commit: string;
  tree: string;
  /** The worktree's own last commit. */
  head: string;
}

/** The runs of one worktree in the order in which they took it up. Start times are too coarse to tell. */
export function inOrder(runs: readonly RunEntry[]): RunEntry[] {
  const earlier = new Map(runs.map(({ snapshot, state }) => [snapshot!.dir, state?.continues]));
  const depth = ({ snapshot }: RunEntry): number => {
    let steps = 0;
    for (let dir = earlier.get(snapshot!.dir); dir && steps < runs.length; dir = earlier.get(dir)) steps++;
    return steps;
  };
  return runs.toSorted((a, b) => startTime(a) - startTime(b) || depth(a) - depth(b));
}

/** The worktree of a run on this computer. Refuses one that is not ours. */
export function worktreeOf({ snapshot }: RunEntry): Worktree {
  requireOwner(snapshot!.dir);
  const { worktree } = readHeader(snapshot!.dir);
  if (!worktree || !isOurs(worktree)) {
    throw new Refusal("no-worktree", "its header names no worktree that agent-stream made here.");
  }
  if (isFolder(worktree.repository)) return worktree;
  throw new Refusal("folder-gone", `its repository ${quoted(worktree.repository)} is gone. Put it back first.`);
}

/** Reads afresh who has used a run's worktree, and refuses while any of them may still write to it. */
export async function findWork(entry: RunEntry, worktree: Worktree): Promise<Work> {
  const { dir } = entry.snapshot!;
  const known = new Map<string, RunEntry>();
  for (const root of new Set([undefined, dirname(dir)])) {
    for (const run of await localRuns(root)) if (run.snapshot) known.set(run.snapshot.dir, run);
  }
  if (!known.has(dir)) known.set(dir, entry);
  const shares = ({ state, snapshot }: RunEntry): boolean =>
    (state ?? readHeader(snapshot!.dir)).worktree?.path === worktree.path;
  const visits = ({ state }: RunEntry): boolean => `${state?.project.dir}/`.startsWith(`${worktree.path}/`);
  for (const run of [...known.values()].filter((each) => shares(each) || visits(each))) {
    if (run.open || !run.state) {
      const way = `\`agent-stream wait ${runArguments(run)}\` for it, or \`stop\` it first.`;
      throw new Refusal("still-open", `run ${run.id} may still change the worktree (${run.health}). ${way}`);
    }
    if (run.health === "crashed" && abandonedTree(run.snapshot!.dir)?.search().length) {
      const way = `\`agent-stream stop ${runArguments(run)}\` it first.`;
      throw new Refusal("still-running", `run ${run.id} has crashed, but its agent is still at work. ${way}`);
    }
  }
  const runs = inOrder([...known.values()].filter(shares));
  const latest = runs.at(-1) ?? entry;
  return { worktree, runs, latest, header: readHeader(latest.snapshot!.dir) };
}

/** Makes a commit of all that is in the worktree, and changes neither it nor any ref. */
export async function snapshotWork(work: Work, draft: boolean): Promise<Snapshot> {
  const { path, branch, repository } = work.worktree;
  const exists = fileInfo(path) !== null;
  // Without this, git would look for a repository in the folders above.
  if (exists && !fileInfo(`${path}/.git`)) throw new Refusal("git-failed", `${quoted(path)} is no longer a worktree.`);
  const head = await (exists ? git.findCommit(path, "HEAD") : git.findCommit(repository, `refs/heads/${branch}`));
  if (!head) throw new Refusal("folder-gone", `git finds neither its worktree ${quoted(path)} nor its branch.`);
  const committed = await git.requireGit(repository, "rev-parse", `${head}^{tree}`);
  const tree = exists ? await hashWorkingTree(path) : committed;
  if (!tree) throw new Refusal("git-failed", `git cannot read all of ${quoted(path)}. \`git add -A\` there says why.`);
  if (exists) await refuseNestedWork(path, tree);
  if (tree === committed) return { commit: head, tree, head };
  const message = `${subject(work)}\n\nLeft uncommitted by run ${work.latest.id}.`;
  return { commit: await git.makeCommit(repository, { tree, parents: [head], message, draft }), tree, head };
}

/** Puts a snapshot on the run's own branch. No file changes. */
export async function commitWork({ worktree: { path, branch } }: Work, { commit, head }: Snapshot): Promise<void> {
  if (!fileInfo(path)) return;
  if (commit !== head) {
    // An agent may have checked out a branch that is not ours to move.
    const detach = await git.checkedOutRef(path) === `refs/heads/${branch}` ? [] : ["--no-deref"];
    await git.requireGit(path, "update-ref", "-m", "agent-stream: commit", ...detach, "HEAD", commit, head);
  }
  await git.requireGit(path, "reset", "--quiet");
}

export function subject({ runs, latest }: Work): string {
  const first = runs[0] ?? latest;
  return truncateLine(first.state?.task?.trim().split("\n")[0] || `The work of ${first.name ?? first.id}`, 72);
}

/** Writes what became of the work into the record of every run that had a part in it. */
export function recordDisposition({ runs }: Work, disposition: Partial<Disposition>): void {
  for (const { snapshot } of runs) saveDisposition(snapshot!.dir, disposition);
}

/** A commit holds only the id of a submodule's commit, so work inside one would be left behind. */
async function refuseNestedWork(path: string, tree: string): Promise<void> {
  const entries = git.splitNul(await git.requireGit(path, "ls-tree", "-r", "-z", tree));
  for (const entry of entries.filter((each) => each.startsWith(git.SUBMODULE_MODE))) {
    const name = entry.slice(entry.indexOf("\t") + 1);
    const folder = `${path}/${name}`;
    if (!fileInfo(`${folder}/.git`)) continue;
    const unsaved = await git.requireGit(folder, "status", "--porcelain", "--untracked-files=normal") ||
      await git.requireGit(folder, "rev-list", "-1", "HEAD", "--not", "--remotes");
    if (unsaved === "") continue;
    const what = `${git.nameFiles([name])} is a repository of its own, with work that is nowhere else.`;
    throw new Refusal("nested-work", `${what} Commit and push it in ${path} first.`);
  }
}
