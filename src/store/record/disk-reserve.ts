import { PRIVATE_FILE, removeQuietly } from "../../base/os/files.ts";
import { recordPath } from "./layout.ts";

const HALF_BYTES = 128 * 1024;

/** Sets space aside for the end of a run. A disk too full for that is no reason not to start. */
export function reserveSpace(dir: string): void {
  try {
    Deno.writeFileSync(recordPath(dir, "reserve"), new Uint8Array(2 * HALF_BYTES).fill(0x20), { mode: PRIVATE_FILE });
  } catch {
    releaseReserve(dir);
  }
}

/** Frees room for the answer and the last lines. They may take it all, so the final state has the other half. */
export function halveReserve(dir: string): void {
  try {
    Deno.truncateSync(recordPath(dir, "reserve"), HALF_BYTES);
  } catch {
    // There is none.
  }
}

export function releaseReserve(dir: string): void {
  removeQuietly(recordPath(dir, "reserve"));
}
