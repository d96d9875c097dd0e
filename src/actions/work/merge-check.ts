// Runs a run's check on a merged commit, in a checkout of its own.
import { concat } from "../../base/json/lines.ts";
import { Timer } from "../../base/os/time.ts";
import { Worker } from "../../base/processes/worker.ts";
import { sanitise, truncateLine } from "../../base/text/sanitise.ts";
import { formatBytes, formatDuration } from "../../base/text/units.ts";
import { summariseStderr } from "../../recorder/explain-failure.ts";
import { MAX_OUTPUT_BYTES } from "../../recorder/headless/user-command.ts";
import { mergeFolders, newMergeFolder, noteCheck, removeMergeFolder } from "../../store/merge-folders.ts";
import { recordPath } from "../../store/record/layout.ts";
import { PRIVATE_FILE } from "../../base/os/files.ts";
import { copyIncludedFiles } from "../../store/worktree-include.ts";
import { Refusal } from "../control/refusal.ts";
import { requireGit, tryGit } from "./merge-git.ts";
import type { Work } from "./merge-source.ts";
import { readHeader } from "../../store/record/header-file.ts";

export const DEFAULT_CHECK_MS = 30 * 60_000;
const TAIL_BYTES = 16 * 1024;
/** The command starts only once it has been noted, so that a kill at any moment leaves none that nobody can find. */
const AFTER_GO = 'read -r go && exec /bin/sh -c "$1" </dev/null';

export interface Check {
  command: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

/** Throws a refusal unless the set-up and the check both pass. `shared` is the repository's git folder. */
export async function checkCommit(work: Work, shared: string, commit: string, check: Check): Promise<void> {
  const { worktree: { repository, path }, header, runs } = work;
  // `send` does not repeat the set-up, so only the first run of a worktree has it.
  const setup = runs.map(({ snapshot }) => readHeader(snapshot!.dir).spec?.setup).findLast(Boolean);
  const folder = newMergeFolder(shared);
  const log = recordPath(header.dir, "mergeCheck");
  try {
    await requireGit(repository, "worktree", "add", "--quiet", "--detach", folder, commit);
    await copyIncludedFiles(repository, folder);
    const cwd = folder + (header.cwd?.startsWith(`${path}/`) ? header.cwd.slice(path.length) : "");
    Deno.mkdirSync(cwd, { recursive: true });
    using output = Deno.openSync(log, { create: true, write: true, truncate: true, mode: PRIVATE_FILE });
    for (const [role, command] of [["set-up", setup], ["check", check.command]] as const) {
      const failure = command && await runCommand({ ...check, command }, { folder, cwd, dir: header.dir, output });
      check.signal?.throwIfAborted();
      if (!failure) continue;
      const what = `its ${role} fails on the merged result: \`${truncateLine(command, 100)}\` ${failure}`;
      throw new Refusal("check-failed", `${what.replace(/\.$/, "")}. The output is in ${log}`);
    }
  } finally {
    await removeCheckFolders(repository, shared);
  }
}

/** Removes a repository's checkouts for checking, with whatever a killed merge left running in them. */
export async function removeCheckFolders(repository: string, shared: string): Promise<void> {
  for (const folder of mergeFolders(shared)) {
    await removeMergeFolder(folder, () => tryGit(repository, "worktree", "remove", "--force", "--force", folder));
  }
}

/** Resolves to why the command failed, or to null. */
async function runCommand(
  { command, timeoutMs, signal }: Check,
  { folder, cwd, dir, output }: { folder: string; cwd: string; dir: string; output: Deno.FsFile },
): Promise<string | null> {
  signal?.throwIfAborted();
  let tail: Uint8Array = new Uint8Array();
  let size = 0;
  let cutShort: string | null = null;
  const stop = (why: string): void => {
    cutShort ??= why;
    worker.stop();
  };
  const take = (bytes: Uint8Array): void => {
    if ((size += bytes.length) > MAX_OUTPUT_BYTES) return stop(`printed more than ${formatBytes(MAX_OUTPUT_BYTES)}`);
    tail = concat([tail, bytes]).subarray(-TAIL_BYTES);
    try {
      output.writeSync(bytes);
    } catch {
      // The verdict does not depend on the copy.
    }
  };
  const worker = new Worker({
    ...{ command: ["/bin/sh", "-c", AFTER_GO, "sh", command], cwd, env: { AGENT_STREAM_PARENT: dir, run: dir } },
    ...{ takesInput: true, mergesOutput: true, onStdout: take, onStderr: take },
  });
  worker.leaveNothingBehind();
  noteCheck(folder, worker);
  worker.send("go\n");
  worker.closeInput();
  const timer = new Timer();
  timer.start(timeoutMs, () => stop(`did not end within ${formatDuration(timeoutMs / 1000)} (--timeout)`));
  const interrupt = (): void => stop("was stopped");
  signal?.addEventListener("abort", interrupt);
  // The watcher can be left in the middle of a check.
  const abandon = (): void => {
    try {
      Deno.kill(-worker.id.pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  };
  addEventListener("unload", abandon);
  const exit = await worker.finished;
  removeEventListener("unload", abandon);
  timer.cancel();
  signal?.removeEventListener("abort", interrupt);
  if (cutShort !== null || exit === 0) return cutShort;
  const lastWords = summariseStderr(sanitise(new TextDecoder().decode(tail).replaceAll("\r", "\n")));
  return `exited with ${exit}${lastWords ? `: ${lastWords}` : ""}`;
}
