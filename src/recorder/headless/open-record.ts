import { createRecord, refuseIfTaken } from "../../store/record/create.ts";
import { lockConversation, lockName } from "../../store/name-lock.ts";
import { noteHolder } from "../../store/name-holders.ts";
import { lockRecord, type RecorderLock } from "../../store/record/recorder-lock.ts";
import type { RunPlan } from "./plan-run.ts";
import { createWorktree, discardWorktree } from "../../store/worktree.ts";
import { RecordWriter } from "../../store/record/writer.ts";

/** Takes the run's name, makes its worktree and creates its record; or throws and leaves none of them behind. */
export function openRecord(
  { header, claim }: RunPlan,
  beat: (lock: string | undefined) => void,
): { record: RecordWriter; name: Disposable; lock: Disposable | null } {
  if (!claim) refuseIfTaken(header.dir);
  const name = header.name !== undefined
    ? lockName(header.name, header.dir)
    : header.spec.continues
    ? lockConversation(header.spec.continues.session)
    : { [Symbol.dispose](): void {} };
  // A continued run goes back to its predecessor's.
  const worktree = header.spec.worktree ? header.worktree : undefined;
  let made = false;
  let lock: RecorderLock | null = null;
  try {
    // A recorder that died while it took this task may have begun one.
    if (worktree && claim) discardWorktree(worktree);
    if (worktree) createWorktree(worktree, header.cwd);
    made = true;
    lock = claim ?? lockRecord(header.dir);
    if (!claim) refuseIfTaken(header.dir);
    // Before the folder counts as a record, so that a kill at any later moment shows as a crash.
    if (lock) beat(lock.inode);
    const record = createRecord(header, () => lock || beat(undefined));
    const held = new DisposableStack();
    held.use(name);
    if (header.name !== undefined) held.use(noteHolder(header.name, header.dir));
    return { record, name: held, lock };
  } catch (error) {
    lock?.[Symbol.dispose]();
    name[Symbol.dispose]();
    if (worktree && made) discardWorktree(worktree);
    throw error;
  }
}
