// What a run changed in its worktree, as `diff --json` prints it.

import * as v from "valibot";

const fileSchema = v.object({
  path: v.string(),
  /** Its path before a rename. */
  from: v.nullable(v.string()),
  change: v.fallback(v.picklist(["added", "deleted", "modified", "renamed"]), "modified"),
  kind: v.fallback(v.picklist(["text", "binary", "submodule"]), "text"),
  /** Counts of lines; 0 for a binary file. */
  added: v.number(),
  removed: v.number(),
});

export const workDiffSchema = v.object({
  branch: v.string(),
  /** The commit that the worktree started from, and the git tree that is compared with it. */
  base: v.string(),
  tree: v.string(),
  /** The ref that was read because the worktree is gone. */
  kept_in: v.nullable(v.string()),
  files: v.array(fileSchema),
  /** Submodules with uncommitted changes of their own, which no patch can hold. */
  dirty_submodules: v.array(v.string()),
});

export type ChangedFile = v.InferOutput<typeof fileSchema>;
/** `patch` is what `git apply` takes, or null when it was not asked for. All text in a diff is untrusted. */
export type WorkDiff = v.InferOutput<typeof workDiffSchema> & { patch: Uint8Array | null };
