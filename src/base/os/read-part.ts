import { fileInfo } from "./files.ts";

/** Up to `length` bytes of a regular file, and its size. A negative offset counts from the end. */
export function readPart(path: string, offset: number, length: number): { size: number; bytes: Uint8Array } | null {
  const info = fileInfo(path);
  if (!info?.isFile) return null;
  const from = offset < 0 ? Math.max(0, info.size + offset) : offset;
  const bytes = new Uint8Array(Math.max(0, Math.min(length, info.size - from)));
  if (bytes.length === 0) return { size: info.size, bytes };
  try {
    using file = Deno.openSync(path);
    file.seekSync(from, Deno.SeekMode.Start);
    let filled = 0;
    for (let count; filled < bytes.length && (count = file.readSync(bytes.subarray(filled)));) filled += count;
    return { size: info.size, bytes: bytes.subarray(0, filled) };
  } catch {
    return null;
  }
}
