import { PRIVATE_FILE, PRIVATE_FOLDER } from "./files.ts";
import { dirname } from "./paths.ts";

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
