import { fileInfo } from "./files.ts";
import { dirname } from "./paths.ts";

export interface GitResult {
  ok: boolean;
  /** stdout after success, else the reason. */
  text: string;
}

export function git(cwd: string, ...args: string[]): GitResult {
  try {
    const { success, stdout, stderr } = new Deno.Command("git", { args, cwd, stdin: "null" }).outputSync();
    return { ok: success, text: new TextDecoder().decode(success ? stdout : stderr).trimEnd() };
  } catch {
    return { ok: false, text: "git could not be run" };
  }
}

/** The top of the work tree that holds a folder. Found without running git, since every pane asks. */
export function gitTopLevel(folder: string): string | null {
  for (let at = folder;; at = dirname(at)) {
    if (fileInfo(`${at}/.git`)) return at;
    if (at === "/") return null;
  }
}

export function gitBranch(folder: string): string | null {
  if (gitTopLevel(folder) === null) return null;
  const branch = git(folder, "symbolic-ref", "--quiet", "--short", "HEAD");
  if (branch.ok) return branch.text;
  const commit = git(folder, "rev-parse", "--short", "HEAD");
  return commit.ok ? `detached ${commit.text}` : null;
}
