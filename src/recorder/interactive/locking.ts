import { quoted, UserError } from "../../base/os/errors.ts";
import { tryLock } from "../../base/os/lock.ts";
import { sleep } from "../../base/os/time.ts";

const PATIENCE_MS = 10_000;

/** Waits for a lock, but not for ever: a holder that is suspended must not hold up an agent. */
export async function waitForLock(path: string): Promise<Disposable> {
  const giveUpAt = performance.now() + PATIENCE_MS;
  do {
    const held = tryLock(path);
    if (held) return held;
    await sleep(5);
  } while (performance.now() < giveUpAt);
  throw new UserError(`another process will not let go of ${quoted(path)}. Try again in a moment.`, 1);
}
