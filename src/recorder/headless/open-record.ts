import { createRecord, type NewRecord, refuseIfTaken } from "../../store/record/create.ts";
import { gitSync } from "../../base/os/git.ts";
import { lockConversation, lockName } from "../../store/name-lock.ts";
import type { RunPlan } from "./plan-run.ts";
import { createWorktree } from "../../store/worktree.ts";

/** Takes the run's name, makes its worktree and creates its record; or throws and leaves none of them behind. */
export function openRecord(
  { header, makesWorktree, resumes }: RunPlan,
  onClaim: () => void,
): NewRecord & { name: Disposable } {
  refuseIfTaken(header.dir);
  const name = header.name !== undefined
    ? lockName(header.name)
    : resumes !== null
    ? lockConversation(resumes)
    : { [Symbol.dispose](): void {} };
  const worktree = makesWorktree ? header.worktree : undefined;
  let made = false;
  try {
    if (worktree) createWorktree(worktree, header.cwd);
    made = true;
    return { ...createRecord(header, Date.now, onClaim), name };
  } catch (error) {
    name[Symbol.dispose]();
    if (worktree && made && gitSync(worktree.repository, "worktree", "remove", worktree.path).ok) {
      gitSync(worktree.repository, "branch", "-D", worktree.branch);
    }
    throw error;
  }
}
