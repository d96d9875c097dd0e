// A record leaves the runs folder in one step, so that nobody sees half of one and a killed prune can be finished.
import { fileInfo, listFolder, PRIVATE_FOLDER } from "../../base/os/files.ts";
import { lock } from "../../base/os/lock.ts";
import { isDead } from "../../model/health/heartbeat.ts";
import { FILES, homeFolder, isRecord, runsFolder } from "./layout.ts";
import { checkRecorder } from "./recorder-lock.ts";
import { readHeartbeat } from "./status-files.ts";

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

/** Removes the folders of recorders that died having written nothing but their lock and heartbeat. */
export function removeUnclaimedFolders(): void {
  const isOwn = (file: string): boolean => file === FILES.recorderLock || file.includes(FILES.heartbeat);
  for (const { name, isDirectory } of listFolder(runsFolder())) {
    const dir = `${runsFolder()}/${name}`;
    const beat = isDirectory && !isRecord(dir) && readHeartbeat(dir)?.beat;
    if (beat && isDead(checkRecorder(dir, beat)) && listFolder(dir).every(({ name }) => isOwn(name))) removeRecord(dir);
  }
}

/** Removes whatever `removeRecord` did not get to finish. */
export function emptyTrash(): void {
  if (fileInfo(trashFolder())) Deno.removeSync(trashFolder(), { recursive: true });
}
