// Git as merging and discarding need it: exact output, no hooks, and a refusal when it fails.
import { fileInfo } from "../../base/os/files.ts";
import { resolve } from "../../base/os/paths.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { Refusal } from "../control/refusal.ts";

/** A hook could hang, or change what was checked. A file monitor would outlive the command. */
export const GIT_OPTIONS = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "--literal-pathspecs"];
const NOBODY = ["-c", "user.name=agent-stream", "-c", "user.email=agent-stream@localhost"];
const UNFINISHED = {
  MERGE_HEAD: "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

export interface GitOutput {
  code: number;
  bytes: Uint8Array;
  /** stdout without its last newline. */
  text: string;
  problem: string;
}

export async function tryGit(cwd: string, ...args: string[]): Promise<GitOutput> {
  // In a session of its own, git is not cut short by Ctrl-C with a lock in its hand.
  const options = { args: [...GIT_OPTIONS, "--no-optional-locks", ...args], cwd, detached: true };
  try {
    const child = new Deno.Command("git", { ...options, stdin: "null", stdout: "piped", stderr: "piped" }).spawn();
    const { code, stdout, stderr } = await child.output();
    const [text, problem] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes).replace(/\n$/, ""));
    return { code, bytes: stdout, text: text!, problem: truncateLine(problem!, 400) };
  } catch {
    throw new Refusal("git-failed", `git could not be run in ${truncateLine(cwd, 300)}.`);
  }
}

export async function requireGit(cwd: string, ...args: string[]): Promise<string> {
  const { code, text, problem } = await tryGit(cwd, ...args);
  if (code !== 0) throw new Refusal("git-failed", `git failed: ${problem || `it exited with ${code}`}`);
  return text;
}

export function splitNul(text: string): string[] {
  return text.split("\0").filter(Boolean);
}

export async function findCommit(cwd: string, name: string): Promise<string | null> {
  return (await tryGit(cwd, "rev-parse", "--quiet", "--verify", `${name}^{commit}`)).text || null;
}

export async function isAncestor(cwd: string, older: string, newer: string): Promise<boolean> {
  return (await tryGit(cwd, "merge-base", "--is-ancestor", older, newer)).code === 0;
}

/** The ref of the branch that is checked out; null when HEAD is detached. */
export async function checkedOutRef(checkout: string): Promise<string | null> {
  return (await tryGit(checkout, "symbolic-ref", "--quiet", "HEAD")).text || null;
}

/** The git folder of one checkout, and the one that all checkouts of its repository share. */
export async function gitFolders(checkout: string): Promise<{ own: string; shared: string }> {
  const find = async (flag: string): Promise<string> =>
    resolve(await requireGit(checkout, "rev-parse", flag), checkout);
  return { own: await find("--git-dir"), shared: await find("--git-common-dir") };
}

/** What a checkout is in the middle of, such as "rebase". */
export function unfinishedOperation(gitFolder: string): string | null {
  return Object.entries(UNFINISHED).find(([file]) => fileInfo(`${gitFolder}/${file}`))?.[1] ?? null;
}

/** Makes a commit that no ref points to. A `draft` is not for the user's history, so it needs no identity or key. */
export async function makeCommit(
  cwd: string,
  { tree, parents, message, draft }: { tree: string; parents: string[]; message: string; draft: boolean },
): Promise<string> {
  const signs = !draft && (await tryGit(cwd, "config", "--bool", "commit.gpgSign")).text === "true";
  const args = ["commit-tree", ...signs ? ["-S"] : [], ...parents.flatMap((each) => ["-p", each]), "-m", message, tree];
  if (draft) return await requireGit(cwd, ...NOBODY, ...args);
  const made = await tryGit(cwd, ...args);
  if (made.code === 0) return made.text;
  if ((await tryGit(cwd, "var", "GIT_COMMITTER_IDENT")).code === 0) {
    throw new Refusal("git-failed", `git cannot commit: ${made.problem}`);
  }
  throw new Refusal("no-identity", "git does not know who you are. Set user.name and user.email with `git config`.");
}

/** Merges two commits without touching any checkout. */
export async function mergeTrees(
  cwd: string,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts: string[] | null }> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const { code, text, problem } = await tryGit(cwd, ...args);
  const [tree, ...conflicts] = splitNul(text);
  if (tree && code <= 1) return { tree, conflicts: code === 0 ? null : conflicts };
  throw new Refusal("git-failed", `git cannot merge it: ${problem}`);
}

/** `merge-tree --write-tree` came with git 2.38. */
export async function requireRecentGit(cwd: string): Promise<void> {
  const said = await requireGit(cwd, "version");
  const [major = 0, minor = 0] = said.match(/\d+/g)?.map(Number) ?? [];
  if (major > 2 || (major === 2 && minor >= 38)) return;
  throw new Refusal("git-failed", `merging needs git 2.38 or newer, and this is ${truncateLine(said, 80)}. Update it.`);
}

export interface Change {
  path: string;
  /** Git's modes, such as 100644. Null where there is no such file. */
  before: string | null;
  after: string | null;
}

export const SUBMODULE_MODE = "160000";

export async function changesBetween(cwd: string, from: string, to: string): Promise<Change[]> {
  const raw = await requireGit(cwd, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to);
  const mode = (digits: string): string | null => Number(digits) === 0 ? null : digits;
  return [...raw.matchAll(/:(\d+) (\d+) [^\0]*\0([^\0]*)\0/gy)]
    .map(([, before, after, path]) => ({ path: path!, before: mode(before!), after: mode(after!) }));
}

/** A few paths for a message. One with an odd character is quoted. */
export function nameFiles(paths: readonly string[]): string {
  const shown = paths.slice(0, 5).map((path) => /^[\w./+@-]+$/.test(path) ? path : JSON.stringify(path));
  return truncateLine(shown.join(", "), 400) + (paths.length > 5 ? ` and ${paths.length - 5} more` : "");
}
