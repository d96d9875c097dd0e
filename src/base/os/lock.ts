import { PRIVATE_FILE, PRIVATE_FOLDER } from "./files.ts";
import { dirname } from "./paths.ts";
import { sleep } from "./time.ts";
import { quoted, UserError } from "./errors.ts";

/** Takes an exclusive lock, which ends with this process at the latest. Null while another holds it. */
export function tryLock(path: string): Disposable | null {
  const file = openLockFile(path);
  if (file.tryLockSync(true)) return file;
  file.close();
  return null;
}

/** Waits for an exclusive lock, which ends with this process at the latest. */
export async function lock(path: string): Promise<Disposable> {
  const file = openLockFile(path);
  await file.lock(true);
  return file;
}

function openLockFile(path: string): Deno.FsFile {
  Deno.mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_FOLDER });
  return Deno.openSync(path, { create: true, write: true, mode: PRIVATE_FILE });
}

/** Waits for a lock, but not for ever: a holder that is suspended must not hold up the rest. */
export async function waitForLock(path: string, patienceMs = 10_000): Promise<Disposable> {
  const giveUpAt = performance.now() + patienceMs;
  do {
    const held = tryLock(path);
    if (held) return held;
    await sleep(5);
  } while (performance.now() < giveUpAt);
  throw new UserError(`another process will not let go of ${quoted(path)}. Try again in a moment.`, 1);
}
