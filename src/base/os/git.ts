import { fileInfo } from "./files.ts";
import { dirname, resolve } from "./paths.ts";

export interface GitResult {
  ok: boolean;
  /** stdout after success, else the reason. */
  text: string;
}

const NOT_RUN: GitResult = { ok: false, text: "git could not be run" };

/** Runs git in a folder. Never rejects. */
export function git(cwd: string, ...args: string[]): Promise<GitResult> {
  return gitWith({}, cwd, ...args);
}

/** The same, with more variables. */
export async function gitWith(env: Record<string, string>, cwd: string, ...args: string[]): Promise<GitResult> {
  try {
    return toResult(await new Deno.Command("git", { args, cwd, env, stdin: "null" }).output());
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

/**
 * The git tree of all that is in a checkout now, committed or not, but for ignored files. Its index is left alone.
 * Null outside git, or when git cannot tell.
 */
export function hashWorkingTree(folder: string): Promise<string | null> {
  return writeTree(folder, null);
}

/** The same id, for comparing only: nothing is added to the repository. */
export async function peekWorkingTree(folder: string): Promise<string | null> {
  const objects = await git(folder, "rev-parse", "--git-path", "objects");
  return objects.ok ? await writeTree(folder, resolve(objects.text, folder)) : null;
}

/** Given the repository's `objects` folder, it only reads from that, and new objects are thrown away. */
async function writeTree(folder: string, objects: string | null): Promise<string | null> {
  const index = await git(folder, "rev-parse", "--git-path", "index");
  const scratch = index.ok && await Deno.makeTempDir({ prefix: "agent-stream-" }).catch(() => null);
  if (!scratch) return null;
  const env = {
    GIT_INDEX_FILE: `${scratch}/index`,
    ...objects ? { GIT_OBJECT_DIRECTORY: scratch, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) } : {},
  };
  try {
    // A copy spares hashing every file. Git goes by its time to tell which entries it cannot trust.
    const written = fileInfo(resolve(index.text, folder))?.mtime;
    if (written) await Deno.copyFile(resolve(index.text, folder), env.GIT_INDEX_FILE);
    if (written) await Deno.utime(env.GIT_INDEX_FILE, written, written);
    const tree = (await gitWith(env, folder, "add", "--all", "--", ":/")).ok &&
      await gitWith(env, folder, "write-tree");
    return tree && tree.ok ? tree.text : null;
  } catch {
    return null;
  } finally {
    await Deno.remove(scratch, { recursive: true }).catch(() => {});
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
  const branch = gitSync(folder, "symbolic-ref", "--quiet", "--short", "HEAD");
  if (branch.ok) return branch.text;
  const commit = gitSync(folder, "rev-parse", "--short", "HEAD");
  return commit.ok ? `detached ${commit.text}` : null;
}
