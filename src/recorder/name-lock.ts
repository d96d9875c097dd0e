import { homeFolder } from "../record/layout.ts";
import { causeOf, quoted, UserError } from "../system/errors.ts";
import { tryLock } from "../system/lock.ts";

/** Holds a name until disposed. The system lets go of it when a recorder dies, so a crashed run keeps no name. */
export function lockName(name: string): Disposable {
  let lock: Disposable | null;
  try {
    lock = tryLock(`${homeFolder()}/names/${name}.lock`);
  } catch (error) {
    throw new UserError(
      `cannot reserve the name ${quoted(name)} in ${homeFolder()}: ${
        causeOf(error)
      }. Set AGENT_STREAM_HOME to a writable folder.`,
    );
  }
  if (lock) return lock;
  throw new UserError(
    `an open run is already called ${quoted(name)}. Choose another --name, or \`agent-stream stop ${name}\` first.`,
  );
}
