// The files that a run's ending needs: its markers, and the disk space set aside for it.

import { fileInfo, PRIVATE_FILE, readRegularFile, removeQuietly, replaceFile } from "../../base/os/files.ts";
import { recordPath } from "./layout.ts";

/** Small files that each hold one status: 0 for "all went well". */
export type Marker = "events" | "errtee" | "render" | "display-write" | "state" | "terminal" | "exit" | "capture";

/** `capture` is written last, but is known before the closing line. Meanwhile it has this name. */
const PENDING_CAPTURE = "capture.pending";

/** A marker that cannot be written is left missing, which reads as a failure. */
export function writeMarker(
  dir: string,
  marker: Marker | "startup" | typeof PENDING_CAPTURE,
  status: number | string,
): void {
  try {
    replaceFile(`${dir}/${marker}`, `${status}\n`);
  } catch {
    // See above.
  }
}

export function prepareCapture(dir: string, whole: boolean): void {
  writeMarker(dir, PENDING_CAPTURE, whole ? 0 : 1);
}

export function placeCapture(dir: string, whole: boolean): void {
  try {
    Deno.renameSync(`${dir}/${PENDING_CAPTURE}`, `${dir}/capture`);
  } catch {
    writeMarker(dir, "capture", whole ? 0 : 1);
  }
}

/** Right from the closing line on, even if the recorder dies before it places the marker. */
export function wasCaptured(dir: string): boolean {
  // In this order, the rename cannot hide both.
  const pending = readMarker(dir, PENDING_CAPTURE);
  return (fileInfo(`${dir}/capture`) ? readMarker(dir, "capture") : pending) === 0;
}

function readMarker(dir: string, marker: Marker | typeof PENDING_CAPTURE): number {
  const status = /^(\d{1,3})\n?$/.exec(readRegularFile(`${dir}/${marker}`, 16).text ?? "")?.[1];
  return status !== undefined && Number(status) <= 255 ? Number(status) : 1;
}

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
