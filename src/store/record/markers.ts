import { fileInfo, readRegularFile, replaceFile } from "../../base/os/files.ts";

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
