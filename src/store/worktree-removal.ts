import { homeFolder } from "./record/layout.ts";
import type { Worktree } from "../model/state/header.ts";
import { fileInfo } from "../base/os/files.ts";
import { git } from "../base/os/git.ts";
import { dirname, resolve } from "../base/os/paths.ts";

/** Why a worktree must stay; null when nothing would be lost with it. In any doubt, it stays. */
export function unmergedWork({ path, branch, base }: Worktree): string | null {
  if (!fileInfo(path)) return null;
  // A header can be edited, and must not be able to aim us at another checkout.
  const isOurs = dirname(resolve(path)) === `${homeFolder()}/worktrees` && /^agent-stream\/[\w-]+$/.test(branch) &&
    /^[\da-f]+$/.test(base);
  if (!isOurs) return `its worktree ${path} is not one that agent-stream made here`;
  const status = git(path, "status", "--porcelain", "--untracked-files=normal");
  const unmerged = git(
    path,
    "rev-list",
    "--count",
    "HEAD",
    `refs/heads/${branch}`,
    `^${base}`,
    "--not",
    "--exclude=agent-stream/*",
    "--branches",
  );
  if (!status.ok || !unmerged.ok) return `git cannot tell what its worktree ${path} holds`;
  if (status.text !== "") return `its worktree ${path} has changes that are not committed`;
  return unmerged.text === "0" ? null : `its branch ${branch} has commits that are not merged`;
}

/** Only for a worktree in which `unmergedWork` has found nothing. */
export function removeWorktree({ path, branch, repository }: Worktree): void {
  const removed = git(repository, "worktree", "remove", path);
  if (!removed.ok) throw new Error(removed.text);
  git(repository, "branch", "-D", branch);
}
