import { formatBytes } from "../text/units.ts";
import { describeError } from "./errors.ts";

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** What is at a path, without following a symbolic link there; null when there is nothing, or no way to look. */
export function fileInfo(path: string): Deno.FileInfo | null {
  try {
    return Deno.lstatSync(path);
  } catch {
    return null;
  }
}

export function isFolder(path: string): boolean {
  try {
    return Deno.statSync(path).isDirectory;
  } catch {
    return false;
  }
}

/** Whether permission to list or enter a folder is denied, there or further up. It would otherwise look empty. */
export function isClosedFolder(folder: string): boolean {
  try {
    Deno.openSync(`${folder}/.`).close();
    return false;
  } catch (error) {
    return error instanceof Deno.errors.PermissionDenied;
  }
}

/** A folder's entries; none when it cannot be read. */
export function listFolder(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch {
    return [];
  }
}

export type FileText = { text: string; problem?: undefined } | { text: null; problem: string };

/** Reads a file that may be hostile: a link could point anywhere, a FIFO would block, and size has no natural limit. */
export function readRegularFile(path: string, maxBytes: number, info: Deno.FileInfo | null = fileInfo(path)): FileText {
  if (!info) return { text: null, problem: "is missing" };
  if (!info.isFile) return { text: null, problem: info.isSymlink ? "is a symbolic link" : "is not a regular file" };
  if (info.size > maxBytes) return { text: null, problem: `is larger than ${formatBytes(maxBytes)}` };
  try {
    return { text: Deno.readTextFileSync(path) };
  } catch (error) {
    return { text: null, problem: `cannot be read (${describeError(error)})` };
  }
}

/** Replaces a file in one step, so that a reader sees the old contents or the new and never a part. */
export function replaceFile(path: string, text: string): void {
  const temporary = `${path}.tmp`;
  try {
    Deno.writeTextFileSync(temporary, text, { mode: PRIVATE_FILE });
    Deno.renameSync(temporary, path);
  } catch (error) {
    removeQuietly(temporary);
    throw error;
  }
}

export function removeQuietly(path: string): void {
  try {
    Deno.removeSync(path);
  } catch {
    // Already gone, or not ours to remove; either way there is nothing more to do.
  }
}

/** Reads up to `length` bytes of a regular file, and its size. A negative offset counts from the end. */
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

/** Closes a file to which nothing more was to be written, and so cannot lose anything. */
export function closeQuietly(file: Disposable | null): void {
  try {
    file?.[Symbol.dispose]();
  } catch {
    // It is closed already.
  }
}
