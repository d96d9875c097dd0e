// POSIX paths. Importing `node:path` would add a third to the start-up time of every command.

import { quoted, UserError } from "./errors.ts";

/** The launcher sets this when it had to leave a deleted folder, in which Deno cannot start. */
const LEFT_VARIABLE = "AGENT_STREAM_FOLDER_GONE";
let hasLeftFolder = false;

/** An absolute path with no `.`, `..` or doubled slash. Symbolic links are left alone. */
export function resolve(path: string, from?: string): string {
  const parts: string[] = [];
  for (const part of (path.startsWith("/") ? path : `${from ?? folderFor(path)}/${path}`).split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return `/${parts.join("/")}`;
}

/** The last part of a resolved path. */
export function basename(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The folder that holds a resolved path. */
export function dirname(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** The current directory, or null when it has been deleted. */
export function currentFolder(): string | null {
  try {
    return hasLeftFolder ? null : Deno.cwd();
  } catch {
    return null;
  }
}

/** Moves to `/` if the current folder has been deleted, so that programs can start. Relative paths do not follow. */
export function leaveDeletedFolder(): void {
  hasLeftFolder = Boolean(Deno.env.get(LEFT_VARIABLE)) || currentFolder() === null;
  if (!hasLeftFolder) return;
  Deno.env.delete(LEFT_VARIABLE);
  Deno.chdir("/");
}

function folderFor(path: string): string {
  const folder = currentFolder();
  if (folder !== null) return folder;
  throw new UserError(
    `the current folder has been deleted, so ${quoted(path)} leads nowhere. Change folder, or give a full path.`,
  );
}
