import { readRegularFile, replaceFile } from "../system/files.ts";

/** Small files that each hold one status: 0 for "all went well". */
export type Marker = "events" | "errtee" | "render" | "display-write" | "state" | "terminal" | "exit" | "capture";

/** A marker that cannot be written is left missing, which reads as a failure. */
export function writeMarker(dir: string, marker: Marker | "startup", status: number | string): void {
  try {
    replaceFile(`${dir}/${marker}`, `${status}\n`);
  } catch {
    // See above.
  }
}

export function readMarker(dir: string, marker: Marker): number {
  const status = /^(\d{1,3})\n?$/.exec(readRegularFile(`${dir}/${marker}`, 16).text ?? "")?.[1];
  return status !== undefined && Number(status) <= 255 ? Number(status) : 1;
}
