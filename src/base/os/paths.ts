// POSIX paths. Importing `node:path` would add a third to the start-up time of every command.

/** An absolute path with no `.`, `..` or doubled slash. Symbolic links are left alone. */
export function resolve(path: string, from?: string): string {
  const parts: string[] = [];
  for (const part of (path.startsWith("/") ? path : `${from ?? Deno.cwd()}/${path}`).split("/")) {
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
    return Deno.cwd();
  } catch {
    return null;
  }
}
