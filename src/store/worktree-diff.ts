import { concat } from "../base/json/lines.ts";
import { quoted, UserError } from "../base/os/errors.ts";
import { fileInfo } from "../base/os/files.ts";
import { git, hashWorkingTree } from "../base/os/git.ts";
import type { Facts } from "../model/activity/activity.ts";
import type { Worktree } from "../model/run-spec.ts";
import type { ChangedFile, WorkDiff } from "../model/work-diff.ts";
import { discardedRef } from "./worktree.ts";

const MAX_PATCH_MIB = 32;
const MAX_LISTED_FILES = 100;
const MAX_LISTED_CHARACTERS = 4000;
/** Plumbing, so that no setting of the user's changes the patch or runs a program on it. */
const COMPARE = ["-c", "core.quotePath=false", "diff-tree", "-r", "--find-renames", "--ignore-submodules=none"];
const CHANGES: Record<string, ChangedFile["change"]> = { A: "added", D: "deleted", R: "renamed" };
const SUBMODULE_MODE = "160000";

/** All that differs from a worktree's base, committed or not. Its index and files are left alone. */
export async function readWorktreeDiff(worktree: Worktree, withPatch: boolean): Promise<WorkDiff> {
  const { branch, base } = worktree;
  if (!/^[\da-f]+$/.test(base)) throw new UserError(`the record's base, ${quoted(base)}, is not a commit.`, 1);
  const { folder, tree, kept_in } = await findWork(worktree);
  const listed = await git(folder, ...COMPARE, "-z", "--raw", "--numstat", base, tree);
  if (!listed.ok) throw new UserError(`git cannot compare the run's work with ${base}: ${listed.text}`, 1);
  const files = parseFiles(listed.text);
  const mayNest = fileInfo(`${folder}/.gitmodules`) || files.some(({ kind }) => kind === "submodule");
  return {
    ...{ branch, base, tree, kept_in, files },
    dirty_submodules: kept_in === null && mayNest ? await dirtySubmodules(folder) : [],
    patch: withPatch ? await readPatch(folder, base, tree) : null,
  };
}

/** The paths that a worktree has touched, as many as a state may hold. Null when git cannot tell. */
export async function changedPathFacts({ path, base }: Worktree): Promise<Facts | null> {
  if (!fileInfo(`${path}/.git`)) return null;
  const lists = await Promise.all([
    git(path, "diff", "--name-only", "-z", "--no-renames", base, "--"),
    git(path, "ls-files", "-z", "--others", "--exclude-standard"),
  ]);
  if (!lists.every(({ ok }) => ok)) return null;
  const all = [...new Set(lists.flatMap(({ text }) => text.split("\0")))].filter(Boolean).sort();
  let room = MAX_LISTED_CHARACTERS;
  const files = all.slice(0, MAX_LISTED_FILES).filter((file) => (room -= file.length) >= 0);
  return { files: JSON.stringify(files), files_left_out: String(all.length - files.length) };
}

async function findWork(
  { path, branch, repository }: Worktree,
): Promise<{ folder: string; tree: string; kept_in: string | null }> {
  if (fileInfo(path)) {
    // Without its own `.git`, git would read whatever repository lies above it.
    const tree = fileInfo(`${path}/.git`) && await hashWorkingTree(path);
    if (tree) return { folder: path, tree, kept_in: null };
    throw new UserError(`git cannot read the worktree ${quoted(path)}. To see why, run git add -nA there.`, 1);
  }
  for (const ref of [discardedRef(branch), `refs/heads/${branch}`]) {
    const tree = await git(repository, "rev-parse", "--verify", "--quiet", `${ref}^{tree}`);
    if (tree.ok) return { folder: repository, tree: tree.text, kept_in: ref };
  }
  throw new UserError(`the worktree ${quoted(path)} is gone, and ${quoted(repository)} keeps no ref to its work.`, 1);
}

/** Reads `-z --raw --numstat`: every file's modes and paths, then every file's counts in the same order. */
function parseFiles(output: string): ChangedFile[] {
  const fields = output.split("\0");
  const files: ChangedFile[] = [];
  let at = 0;
  while (fields[at]?.startsWith(":")) {
    const [oldMode, newMode, , , status] = fields[at++]!.slice(1).split(" ");
    const change = CHANGES[status![0]!] ?? "modified";
    const from = change === "renamed" ? fields[at++]! : null;
    const kind = [oldMode, newMode].includes(SUBMODULE_MODE) ? "submodule" : "text";
    files.push({ path: fields[at++]!, from, change, kind, added: 0, removed: 0 });
  }
  for (const file of files) {
    const [added, removed] = fields[at]!.split("\t");
    at += file.from === null ? 1 : 3;
    Object.assign(file, added === "-" ? { kind: "binary" } : { added: Number(added), removed: Number(removed) });
  }
  return files;
}

async function dirtySubmodules(folder: string): Promise<string[]> {
  const options = ["--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none"];
  const status = await git(folder, "--no-optional-locks", "status", ...options);
  if (!status.ok) throw new UserError(`git cannot read the submodules of ${quoted(folder)}: ${status.text}`, 1);
  return status.text.split("\0").flatMap((entry) => /^1 .. S.(?:M.|.U)(?: \S+){5} (.+)$/s.exec(entry)?.[1] ?? []);
}

async function readPatch(cwd: string, base: string, tree: string): Promise<Uint8Array> {
  const args = [...COMPARE, "--patch", "--binary", base, tree];
  const child = new Deno.Command("git", { args, cwd, stdin: "null", stdout: "piped", stderr: "null" }).spawn();
  const parts: Uint8Array[] = [];
  let room = MAX_PATCH_MIB * 1024 * 1024;
  // Leaving early closes the pipe, which ends git.
  for await (const part of child.stdout) {
    if ((room -= part.length) < 0) break;
    parts.push(part);
  }
  if ((await child.status).success && room >= 0) return concat(parts);
  const cause = room < 0 ? `the diff is over ${MAX_PATCH_MIB} MiB` : "git could not write the diff";
  throw new UserError(`${cause}. Use diff --stat, or run git diff ${base} ${tree} in ${quoted(cwd)}.`, 1);
}
