// Moves a checked-out branch. Its ref, index and files cannot change in one step, so a process of its own does it, which
// outlives us and holds git's lock on the index. Should that be killed too, a note lets the next merge put things right.
import * as v from "valibot";
import { tryParse } from "../../base/json/narrow.ts";
import { fileInfo, readRegularFile, removeQuietly, replaceFile } from "../../base/os/files.ts";
import { dirname } from "../../base/os/paths.ts";
import { pollUntil } from "../../base/os/time.ts";
import { identifyProcess } from "../../base/processes/lookup.ts";
import { ProcessTree } from "../../base/processes/process-tree.ts";
import { TREE_VARIABLE } from "../../base/processes/tree-variable.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { Refusal } from "../control/refusal.ts";
import * as git from "./merge-git.ts";

const fields = v.entriesFromList(["checkout", "gitFolder", "ref", "from", "to"], v.string());
const noteSchema = v.object({
  ...fields,
  token: v.string(),
  process: v.object({ pid: v.number(), started: v.string() }),
});
type Note = v.InferOutput<typeof noteSchema>;
export type Move = Pick<Note, keyof typeof fields>;

const EXIT = { locked: 3, moved: 4 };
const PATIENCE_MS = 60_000;
/** The index as it will be. It has this name from just before the first file changes until all is done. */
const NEXT_INDEX = "agent-stream-index";

const SCRIPT = `dir=$1 ref=$2 from=$3 to=$4 next=$1/${NEXT_INDEX}
exec 2>"$5"
git() { command git ${git.GIT_OPTIONS.join(" ")} -c submodule.recurse=false "$@"; }
read -r token || exit 1
(set -C; printf %s "$token" >"$dir/index.lock") || exit ${EXIT.locked}
[ "$(git symbolic-ref -q HEAD)" = "$ref" ] && [ "$(git rev-parse HEAD)" = "$from" ] || exit ${EXIT.moved}
cp -p "$dir/index" "$next.draft" || exit 1
export GIT_INDEX_FILE="$next.draft"
git update-index -q --refresh
git read-tree -m -u -n "$from" "$to" && mv "$next.draft" "$next" || exit 1
GIT_INDEX_FILE=$next
git read-tree -m -u "$from" "$to" && git update-ref -m "agent-stream: merge" "$ref" "$to" "$from" || exit 1
mv "$next" "$dir/index" && rm "$dir/index.lock"`;

const notePath = (shared: string): string => `${shared}/agent-stream-merge.json`;
const logPath = (shared: string): string => `${shared}/agent-stream-merge.log`;

/** The user's files that these changes would overwrite: edited, staged, untracked or ignored. */
export async function filesInTheWay(checkout: string, changes: readonly git.Change[]): Promise<string[]> {
  const status = ["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=dirty"];
  const edited = new Set(git.splitNul(await git.requireGit(checkout, ...status)).map((line) => line.slice(3)));
  // By inode, since a Mac finds a file under a name in any case.
  const inode = (path: string): number | null | undefined => fileInfo(`${checkout}/${path}`)?.ino;
  const leaving = new Set(changes.filter(({ after }) => after === null).map(({ path }) => inode(path)));
  const found = new Set<string>();
  for (const { path, before, after } of changes) {
    if (edited.has(path)) found.add(path);
    if (before !== null) continue;
    for (let at = path; at !== ""; at = at.slice(0, Math.max(0, at.lastIndexOf("/")))) {
      const info = fileInfo(`${checkout}/${at}`);
      if (info && !info.isDirectory && !leaving.has(info.ino)) found.add(at);
      if (!info?.isDirectory || at !== path || after === git.SUBMODULE_MODE) continue;
      if (await git.requireGit(checkout, "ls-files", "--others", "--", path)) found.add(path);
    }
  }
  return [...found];
}

/** Moves the branch with its index and files, or leaves all three. False when the branch is no longer at `from`. */
export async function moveCheckout(shared: string, move: Move): Promise<boolean> {
  const token = crypto.randomUUID();
  const child = new Deno.Command("/bin/sh", {
    args: ["-c", SCRIPT, "sh", move.gitFolder, move.ref, move.from, move.to, logPath(shared)],
    ...{ cwd: move.checkout, env: { [TREE_VARIABLE]: token }, detached: true },
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  }).spawn();
  const input = child.stdin.getWriter();
  try {
    replaceFile(notePath(shared), JSON.stringify({ ...move, token, process: identifyProcess(child.pid) }));
    await input.write(new TextEncoder().encode(`${token}\n`));
  } finally {
    await input.close().catch(() => {});
  }
  const { code } = await child.status;
  const problem = truncateLine(readRegularFile(logPath(shared), 1 << 20).text ?? "", 400).trim();
  if (code === 0) forget(shared);
  if (code === 0 || (await recoverCheckout(shared))?.outcome === "finished") return true;
  if (code === EXIT.moved) return false;
  if (code === EXIT.locked) {
    throw new Refusal("checkout-busy", `another git command holds ${move.gitFolder}/index.lock. Let it finish first.`);
  }
  throw new Refusal("git-failed", `git could not update your files, so they are as they were: ${problem}`);
}

export interface Recovery {
  outcome: "finished" | "undone";
  checkout: string;
}

/** Finishes a move that was cut short after the ref had moved, and undoes any other. Null if there was no need. */
export async function recoverCheckout(shared: string): Promise<Recovery | null> {
  const parsed = v.safeParse(noteSchema, tryParse(readRegularFile(notePath(shared), 1 << 20).text ?? ""));
  if (!parsed.success) return null;
  const note = parsed.output;
  const { checkout, gitFolder, ref, from, to, token } = note;
  const mover = ProcessTree.abandoned(note.process, token, []);
  if (!await pollUntil(() => mover.search().length === 0, PATIENCE_MS)) {
    throw new Refusal("checkout-busy", `an earlier merge (process ${note.process.pid}) is still writing ${checkout}.`);
  }
  const holds = (path: string, text: string): boolean => readRegularFile(path, 200).text?.trim() === text;
  const next = `${gitFolder}/${NEXT_INDEX}`;
  const isLocked = holds(`${gitFolder}/index.lock`, token);
  let outcome: Recovery["outcome"] | null = null;
  if (fileInfo(next) && fileInfo(checkout) && await git.checkedOutRef(checkout) === ref) {
    if (holds(`${shared}/${ref}.lock`, to)) removeQuietly(`${shared}/${ref}.lock`);
    if (isLocked && holds(`${gitFolder}/HEAD.lock`, "")) removeQuietly(`${gitFolder}/HEAD.lock`);
    const at = await git.findCommit(checkout, ref);
    outcome = at === to ? "finished" : at === from ? "undone" : null;
    if (outcome === "undone") await restoreFiles(note);
    else if (outcome && isLocked) Deno.renameSync(next, `${gitFolder}/index`);
    // The user has removed the lock, and may have staged more since.
    else if (outcome) await git.requireGit(checkout, "read-tree", "-m", "-i", from, to);
  }
  for (const rest of ["", ".lock", ".draft", ".draft.lock"]) removeQuietly(next + rest);
  if (isLocked) removeQuietly(`${gitFolder}/index.lock`);
  forget(shared);
  return outcome && { outcome, checkout };
}

function forget(shared: string): void {
  removeQuietly(logPath(shared));
  removeQuietly(notePath(shared));
}

/** Takes back what git wrote, whole or in part. A file that the user has edited since is left as it is. */
async function restoreFiles({ checkout, from, to }: Move): Promise<void> {
  const changes = await git.changesBetween(checkout, from, to);
  for (const { path, after } of changes) {
    const file = `${checkout}/${path}`;
    const info = fileInfo(file);
    if (after === null || !info || info.isDirectory) continue;
    const found = info.isSymlink ? new TextEncoder().encode(Deno.readLinkSync(file)) : Deno.readFileSync(file);
    const { bytes } = await git.tryGit(checkout, "cat-file", "--filters", `${to}:${path}`);
    if (found.every((byte, at) => byte === bytes[at])) removeQuietly(file);
  }
  for (const { path } of changes.filter(({ before }) => before === null)) {
    // Only an empty folder can be removed this way.
    for (let at = `${checkout}/${path}`; at.length > checkout.length; at = dirname(at)) {
      if (fileInfo(at)?.isDirectory) removeQuietly(at);
    }
  }
  const missing = changes.filter(({ path, before }) => before !== null && !fileInfo(`${checkout}/${path}`));
  for (let at = 0; at < missing.length; at += 100) {
    await git.requireGit(checkout, "checkout-index", "--", ...missing.slice(at, at + 100).map(({ path }) => path));
  }
}
