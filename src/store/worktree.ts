import { NO_CHANGES } from "../model/activity/facts.ts";
import { homeFolder } from "./record/layout.ts";
import type { Worktree } from "../model/run-spec.ts";
import { quoted, UserError } from "../base/os/errors.ts";
import { fileInfo, PRIVATE_FOLDER, removeQuietly } from "../base/os/files.ts";
import { git, gitSync } from "../base/os/git.ts";
import { basename, dirname, resolve } from "../base/os/paths.ts";
import { copyIncludedFiles } from "./worktree-include.ts";
import { plural } from "../base/text/units.ts";

/** Where a run's worktree will be, and the folder in it that matches `cwd`. Makes nothing. */
export function planWorktree(
  cwd: string,
  id: string,
  name: string | undefined,
  ref?: string,
): { worktree: Worktree; cwd: string } {
  const facts = gitSync(cwd, "rev-parse", "--show-toplevel", "HEAD", "--show-prefix");
  const [repository, head, prefix = ""] = facts.text.split("\n");
  if (!facts.ok || !repository || !head) {
    throw new UserError(
      `--worktree needs a git repository with at least one commit, and ${quoted(cwd)} is not in one.`,
    );
  }
  const base = ref === undefined ? head : commitNamed(ref, repository);
  const path = `${homeFolder()}/worktrees/${id}`;
  const branch = `agent-stream/${(name ? `${name}-${id.slice(-8)}` : id).replaceAll(".", "-")}`;
  return { worktree: { path, branch, base, repository }, cwd: resolve(prefix || ".", path) };
}

function commitNamed(ref: string, repository: string): string {
  // In two steps, since a suffix would become part of a search such as `:/fix`.
  const object = gitSync(repository, "rev-parse", "--verify", "--quiet", "--end-of-options", ref);
  const commit = object.ok && gitSync(repository, "rev-parse", "--verify", "--quiet", `${object.text}^{commit}`);
  if (commit && commit.ok && /^[\da-f]+$/.test(commit.text)) return commit.text;
  throw new UserError(
    `--base ${quoted(ref)} is not a commit in ${quoted(repository)}. Name a branch, tag or commit, or fetch it first.`,
  );
}

export function createWorktree({ path, branch, base, repository }: Worktree, cwd: string): void {
  Deno.mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_FOLDER });
  const added = gitSync(repository, "worktree", "add", "--quiet", "-b", branch, path, base);
  if (!added.ok) throw new UserError(`cannot make the worktree ${quoted(path)}: ${added.text.split("\n").at(-1)}`);
  try {
    copyIncludedFiles(repository, path);
    // The folder may hold nothing that git tracks.
    Deno.mkdirSync(cwd, { recursive: true });
  } catch (error) {
    gitSync(repository, "worktree", "remove", "--force", path);
    gitSync(repository, "branch", "-D", branch);
    throw error;
  }
}

/** Takes back a worktree whose run never started. */
export function discardWorktree({ repository, path, branch }: Worktree): void {
  if (gitSync(repository, "worktree", "remove", path).ok) gitSync(repository, "branch", "-D", branch);
}

/** What has happened in a worktree since it was made, in a few words. */
export function describeChanges({ path, base }: Worktree): string {
  const commits = gitSync(path, "rev-list", "--count", `${base}..HEAD`);
  const diff = gitSync(path, "diff", "--numstat", "--no-ext-diff", base);
  const untracked = gitSync(path, "ls-files", "--others", "--exclude-standard");
  const status = gitSync(path, "status", "--porcelain");
  if (![commits, diff, untracked, status].every(({ ok }) => ok)) return "its changes could not be read";
  const rows = diff.text.split("\n").filter(Boolean).map((row) => row.split("\t"));
  const added = untracked.text.split("\n").filter(Boolean);
  const total = (column: number): number => rows.reduce((sum, row) => sum + (Number(row[column]) || 0), 0);
  const files = [...rows.map((row) => row[2]), ...added];
  const parts = [
    commits.text !== "0" && plural(Number(commits.text), "commit"),
    rows.length > 0 && `${plural(rows.length, "file")} changed (+${total(0)} -${total(1)})`,
    added.length > 0 && plural(added.length, "new file"),
    status.text !== "" && "not all committed",
  ].filter(Boolean);
  if (parts.length === 0) return NO_CHANGES;
  return `${parts.join(", ")}${
    files.length > 0 ? `: ${files.slice(0, 5).join(", ")}${files.length > 5 ? ", ..." : ""}` : ""
  }`;
}

export type WorktreeDoubt = "not-ours" | "unreadable" | "uncommitted" | "unmerged";

/** Finds why a worktree must stay; null when nothing would be lost with it. In any doubt, it stays. */
export async function unmergedWork(worktree: Worktree): Promise<WorktreeDoubt | null> {
  const { path, branch, base } = worktree;
  if (!fileInfo(path)) return null;
  if (!isOurs(worktree)) return "not-ours";
  const status = await git(path, "status", "--porcelain", "--untracked-files=normal");
  const merged = [`^${base}`, "--not", "--exclude=agent-stream/*", "--branches"];
  const unmerged = await git(path, "rev-list", "--count", "HEAD", `refs/heads/${branch}`, ...merged);
  if (!status.ok || !unmerged.ok) return "unreadable";
  if (status.text !== "") return "uncommitted";
  return unmerged.text === "0" ? null : "unmerged";
}

/** The ref that keeps the work of a discarded worktree. */
export function discardedRef(branch: string): string {
  return `refs/${branch.replace("/", "/discarded/")}`;
}

/** Where a worktree waits to be deleted. While this exists, its removal has begun and is not finished. */
function asideFolder(path: string): string {
  return `${homeFolder()}/worktrees/.pruned-${basename(path)}`;
}

/** Whether there is anything for `removeWorktree` to do. */
export function worktreeRemains(worktree: Worktree): boolean {
  return fileInfo(worktree.path) !== null || (isOurs(worktree) && fileInfo(asideFolder(worktree.path)) !== null);
}

/**
 * Removes a worktree and its branch, or finishes doing so. Only for one in which `unmergedWork` has found nothing.
 * It is first moved to where no run can start in it. If `isWanted` then says so, it is put back and the result is false.
 */
export async function removeWorktree(
  { path, branch, repository }: Worktree,
  isWanted: (movedTo: string) => boolean,
): Promise<boolean> {
  const aside = asideFolder(path);
  const moved = `${aside}/tree`;
  if (fileInfo(path)) {
    Deno.mkdirSync(aside, { recursive: true, mode: PRIVATE_FOLDER });
    // Git refuses to move what it would refuse to remove: a worktree that is locked, or has submodules.
    const move = await git(repository, "worktree", "move", path, moved);
    if (!move.ok) {
      removeQuietly(aside);
      throw new Error(move.text);
    }
    if (isWanted(moved) || (await git(moved, "status", "--porcelain", "--untracked-files=normal")).text !== "") {
      const back = await git(repository, "worktree", "move", moved, path);
      if (!back.ok) throw new Error(`its worktree is in use, and is now at ${moved}: ${back.text}`);
      removeQuietly(aside);
      return false;
    }
  } else if (isWanted(moved)) return false;
  if (fileInfo(moved)) Deno.removeSync(moved, { recursive: true });
  // Git knows it by its old path if the move was cut short.
  if (!(await git(repository, "worktree", "remove", moved)).ok) await git(repository, "worktree", "remove", path);
  await git(repository, "branch", "-D", branch);
  removeQuietly(aside);
  return true;
}

/** A header can be edited, and must not be able to aim us at another checkout. */
export function isOurs({ path, branch, base }: Worktree): boolean {
  return dirname(resolve(path)) === `${homeFolder()}/worktrees` && /^agent-stream\/[\w-]+$/.test(branch) &&
    /^[\da-f]+$/.test(base);
}
