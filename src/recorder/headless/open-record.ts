import { createRecord, refuseIfTaken } from "../../store/record/create.ts";
import { gitSync } from "../../base/os/git.ts";
import { lockConversation, lockName } from "../../store/name-lock.ts";
import type { RunPlan } from "./plan-run.ts";
import { createWorktree } from "../../store/worktree.ts";
import { RecordWriter } from "../../store/record/writer.ts";

/** Takes the run's name, makes its worktree and creates its record; or throws and leaves none of them behind. */
export function openRecord(
  { header }: RunPlan,
  onClaim: () => void,
): { record: RecordWriter; name: Disposable } {
  refuseIfTaken(header.dir);
  const name = header.name !== undefined
    ? lockName(header.name)
    : header.spec.continues
    ? lockConversation(header.spec.continues.session)
    : { [Symbol.dispose](): void {} };
  // A continued run goes back to its predecessor's.
  const worktree = header.spec.worktree ? header.worktree : undefined;
  let made = false;
  try {
    if (worktree) createWorktree(worktree, header.cwd);
    made = true;
    return { record: createRecord(header, onClaim), name };
  } catch (error) {
    name[Symbol.dispose]();
    if (worktree && made && gitSync(worktree.repository, "worktree", "remove", worktree.path).ok) {
      gitSync(worktree.repository, "branch", "-D", worktree.branch);
    }
    throw error;
  }
}
