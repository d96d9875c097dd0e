import { identifyProcess } from "../../base/processes/lookup.ts";
import { DETACHED, type ProcessId, TREE_VARIABLE } from "../../base/processes/process-tree.ts";
import { recordPath } from "../../store/record/layout.ts";
import { tryLock } from "../../base/os/lock.ts";
import { selfCommand } from "../../base/os/self.ts";

/** Starts a record's minder unless it has one. Call it while holding the record, so that none is just leaving. */
export function startSidecar(dir: string): ProcessId | null {
  const vacancy = tryLock(recordPath(dir, "minderLock"));
  if (!vacancy) return null;
  vacancy[Symbol.dispose]();
  const [program, ...args] = selfCommand();
  const child = new Deno.Command(program!, {
    args: [...args, "minder", dir],
    cwd: "/",
    env: { [TREE_VARIABLE]: DETACHED },
    // An agent waits for whoever holds its hook's pipes.
    ...{ stdin: "null", stdout: "null", stderr: "null" },
    detached: true,
  }).spawn();
  child.unref();
  return identifyProcess(child.pid);
}
