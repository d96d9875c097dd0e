// A record leaves the runs folder in one step, so that nobody sees half of one and a killed prune can be finished.
import { fileInfo, PRIVATE_FOLDER } from "../../base/os/files.ts";
import { lock } from "../../base/os/lock.ts";
import { homeFolder, runsFolder } from "./layout.ts";

/** It is inside the runs folder, which may be a disk of its own, and too deep for any reader to find a record in. */
const trashFolder = (): string => `${runsFolder()}/.pruned`;

/** Waits until no other prune is at work. Null where no lock can be made: a full disk is when pruning is needed. */
export function lockPruning(): Promise<Disposable | null> {
  return lock(`${homeFolder()}/prune.lock`).catch(() => null);
}

export function removeRecord(dir: string): void {
  try {
    Deno.mkdirSync(trashFolder(), { recursive: true, mode: PRIVATE_FOLDER });
  } catch {
    // The disk is too full even for that.
    return Deno.removeSync(dir, { recursive: true });
  }
  const aside = `${trashFolder()}/${crypto.randomUUID()}`;
  Deno.renameSync(dir, aside);
  Deno.removeSync(aside, { recursive: true });
}

/** Removes whatever `removeRecord` did not get to finish. */
export function emptyTrash(): void {
  if (fileInfo(trashFolder())) Deno.removeSync(trashFolder(), { recursive: true });
}
