// The fleet's lock, and its holds. A seat that a person has stopped is held, or the timer would undo `fleet down`.
import { fileInfo, PRIVATE_FILE, PRIVATE_FOLDER, removeQuietly } from "../base/os/files.ts";
import { homeFolder } from "./record/layout.ts";
import { stopWasPosted } from "./record/inbox.ts";
import { lock, tryLock } from "../base/os/lock.ts";

const fleetPath = (file: string): string => `${homeFolder()}/fleet/${file}`;

export function holdSeat(name: string): void {
  Deno.mkdirSync(fleetPath(""), { recursive: true, mode: PRIVATE_FOLDER });
  Deno.writeTextFileSync(fleetPath(`${name}.held`), "", { mode: PRIVATE_FILE });
}

export function releaseSeat(name: string): void {
  removeQuietly(fleetPath(`${name}.held`));
}

/** Whether a person stopped the seat: by `fleet down`, or by `stop` on its last run. */
export function isSeatHeld(name: string, lastRecord: string | undefined): boolean {
  return fileInfo(fleetPath(`${name}.held`)) !== null || (lastRecord !== undefined && stopWasPosted(lastRecord));
}

export function lockFleet(): Promise<Disposable> {
  return lock(fleetPath("lock"));
}

export function isFleetLocked(): boolean {
  if (!fileInfo(fleetPath("lock"))) return false;
  using held = tryLock(fleetPath("lock"));
  return held === null;
}

/** A script that prints the names of the held seats of another machine. `home` is a shell word. */
export function listHoldsScript(home: string): string {
  return `cd ${home}/fleet 2>/dev/null&&for f in *.held;do echo "\${f%.held}";done;:`;
}
