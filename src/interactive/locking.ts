import { quoted, UserError } from "../system/errors.ts";
import { tryLock } from "../system/lock.ts";
import { sleep } from "../system/time.ts";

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
