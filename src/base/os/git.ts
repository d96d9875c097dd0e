import { fileInfo } from "./files.ts";
import { dirname } from "./paths.ts";

export interface GitResult {
  ok: boolean;
  /** stdout after success, else the reason. */
  text: string;
}

const NOT_RUN: GitResult = { ok: false, text: "git could not be run" };

/** Runs git in a folder. Never rejects. */
export async function git(cwd: string, ...args: string[]): Promise<GitResult> {
  try {
    return toResult(await new Deno.Command("git", { args, cwd, stdin: "null" }).output());
  } catch {
    return NOT_RUN;
  }
}

/** Runs git and blocks, so it is only for the start and end of a recording. */
export function gitSync(cwd: string, ...args: string[]): GitResult {
  try {
    return toResult(new Deno.Command("git", { args, cwd, stdin: "null" }).outputSync());
  } catch {
    return NOT_RUN;
  }
}

function toResult({ success, stdout, stderr }: Deno.CommandOutput): GitResult {
  return { ok: success, text: new TextDecoder().decode(success ? stdout : stderr).trimEnd() };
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
  const branch = gitSync(folder, "symbolic-ref", "--quiet", "--short", "HEAD");
  if (branch.ok) return branch.text;
  const commit = gitSync(folder, "rev-parse", "--short", "HEAD");
  return commit.ok ? `detached ${commit.text}` : null;
}
