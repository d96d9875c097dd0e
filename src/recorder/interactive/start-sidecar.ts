import { identifyProcess } from "../../base/processes/lookup.ts";
import type { ProcessId } from "../../base/processes/process-tree.ts";
import { recordPath } from "../../store/record/layout.ts";
import { tryLock } from "../../base/os/lock.ts";
import { spawnSelf } from "../../base/os/self.ts";

/** Starts a record's sidecar unless it has one. Call it while holding the record, so that none is just leaving. */
export function startSidecar(dir: string): ProcessId | null {
  const vacancy = tryLock(recordPath(dir, "sidecarLock"));
  if (!vacancy) return null;
  vacancy[Symbol.dispose]();
  // An agent waits for whoever holds its hook's pipes.
  const child = spawnSelf(["minder", dir], "null", "/");
  child.unref();
  return identifyProcess(child.pid);
}
