import * as v from "valibot";
import { tryParse } from "../../base/json/narrow.ts";
import { inertJson, truncateLine } from "../../base/text/sanitise.ts";
import { type WorkDiff, workDiffSchema } from "../../model/work-diff.ts";
import { MachineSilent, type RunEntry } from "../../monitor/entry.ts";
import type { Machine } from "../../monitor/machine.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { readWorktreeDiff } from "../../store/worktree-diff.ts";
import { Refusal } from "../control/refusal.ts";
import { wasNeverStarted } from "../../model/queue.ts";
import { whyNoWork } from "../available-actions.ts";

const replySchema = v.object({
  ...workDiffSchema.entries,
  patch: v.nullish(v.string()),
  patch_base64: v.nullish(v.pipe(v.string(), v.regex(/^[A-Za-z\d+/]*={0,2}$/))),
});

/** All that a run, and the runs that it continues, changed in their worktree. The run may be open, and on any machine. */
export async function diffRun(entry: RunEntry, { withPatch = true } = {}): Promise<WorkDiff> {
  const { machine, snapshot, state } = entry;
  if (entry.kind === "no signal") throw new MachineSilent(entry);
  if (!snapshot) throw new Refusal("no-record", "this is not a recorded run, so it has no diff.");
  if (wasNeverStarted(state)) throw new Refusal("no-worktree", whyNoWork(entry));
  if (machine.remote && (!state || state.worktree)) return await diffRemotely(machine, snapshot.dir, withPatch);
  const worktree = machine.remote ? undefined : readHeader(snapshot.dir).worktree;
  if (worktree) return await readWorktreeDiff(worktree, withPatch);
  if (!state || state.worktree) {
    throw new Refusal("no-record", "the run's record cannot be read far enough to find a worktree.");
  }
  throw new Refusal(
    "no-worktree",
    "this run has no worktree, so its changes cannot be told from anyone else's. " +
      "Use git diff in its folder, or start runs with --worktree.",
  );
}

/** Writes a diff as `diff --json` does. A patch that is not UTF-8 goes as `patch_base64`, so that no byte is lost. */
export function diffJson({ patch, ...rest }: WorkDiff): string {
  try {
    return inertJson({ ...rest, patch: patch && new TextDecoder("utf-8", { fatal: true }).decode(patch) });
  } catch {
    return inertJson({ ...rest, patch: null, patch_base64: patch!.toBase64() });
  }
}

async function diffRemotely(machine: Machine, dir: string, withPatch: boolean): Promise<WorkDiff> {
  const args = ["diff", "--json", ...withPatch ? [] : ["--stat"], { path: dir }];
  const { code, stdout, stderr } = await machine.remote!.run(args);
  const refuse = (why: string): Refusal => new Refusal("refused-remotely", `${machine.name}: ${why}`, code || 1);
  if (code !== 0) {
    throw refuse(truncateLine(stderr.replace(/^agent-stream: /, ""), 1000) || `agent-stream exited with ${code}`);
  }
  // A login script may have printed something first.
  const reply = v.safeParse(replySchema, tryParse(stdout.trimEnd().split("\n").at(-1)!));
  if (!reply.success) throw refuse("its diff cannot be read. Install the same release of agent-stream there.");
  const { patch, patch_base64, ...rest } = reply.output;
  if (patch_base64) return { ...rest, patch: Uint8Array.fromBase64(patch_base64) };
  return { ...rest, patch: typeof patch === "string" ? new TextEncoder().encode(patch) : null };
}
