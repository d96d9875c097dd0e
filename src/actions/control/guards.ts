import { DETACHED, TREE_VARIABLE } from "../../base/processes/process-tree.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { fileInfo } from "../../base/os/files.ts";

/** Whether this process descends from a run's worker. Easy to get round, and meant only to stop accidents. */
export function isInsideRun(): boolean {
  // A detached recorder's notifier inherits its mark, and speaks for the person.
  const tree = Deno.env.get(TREE_VARIABLE);
  return Boolean(Deno.env.get("AGENT_STREAM_PARENT") || (tree && tree !== DETACHED));
}

export function refuseInsideRun(): void {
  if (!isInsideRun()) return;
  throw new UserError(
    "answer does not work from inside a run: approvals stay with the person. Pass the request on to them.",
    1,
  );
}

export function requireOwner(dir: string): void {
  if (fileInfo(`${dir}/.`)?.uid === Deno.uid()) return;
  throw new UserError(`${quoted(dir)} belongs to another user, and only a record's owner can steer its run.`, 1);
}
