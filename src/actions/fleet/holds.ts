import type { RunEntry } from "../../monitor/entry.ts";
import { stopWasPosted } from "../../store/record/inbox.ts";
import { homeFolder } from "../../store/record/layout.ts";
import { fileInfo, PRIVATE_FILE, PRIVATE_FOLDER, removeQuietly } from "../../base/os/files.ts";

// A seat that a person has stopped is held, or the timer would undo `fleet down` within two minutes.

function pathFor(name: string): string {
  return `${homeFolder()}/fleet/${name}.held`;
}

export function hold(name: string): void {
  Deno.mkdirSync(`${homeFolder()}/fleet`, { recursive: true, mode: PRIVATE_FOLDER });
  Deno.writeTextFileSync(pathFor(name), "", { mode: PRIVATE_FILE });
}

export function release(name: string): void {
  removeQuietly(pathFor(name));
}

/** By `fleet down`, or by `stop` on its last run. */
export function isHeld(name: string, lastRun: RunEntry | null): boolean {
  const dir = lastRun?.snapshot?.dir;
  return fileInfo(pathFor(name)) !== null || (dir !== undefined && stopWasPosted(dir));
}
