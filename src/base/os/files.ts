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
  if (info.size > maxBytes) return { text: null, problem: `is larger than ${describeSize(maxBytes)}` };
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

function describeSize(bytes: number): string {
  return bytes >= 2 ** 20 ? `${bytes / 2 ** 20} MiB` : `${bytes / 2 ** 10} KiB`;
}
