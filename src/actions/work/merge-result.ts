// What a merge tells its caller, and prints with `--json`.
import * as v from "valibot";

const text = v.nullish(v.string(), null);
const texts = v.nullish(v.array(v.string()), []);

export const mergeResultSchema = v.object({
  id: text,
  name: text,
  machine: text,
  /** `skipped` is a run without a pass, under `--verified`. */
  status: v.picklist(["merged", "would-merge", "already-merged", "no-changes", "skipped", "not-merged"]),
  /** The branch, and the merge commit on it. */
  into: text,
  commit: text,
  /** The command that passed on the merged result, or that would be run on it. */
  check: text,
  /** Why it was not merged: a `RefusalCode`, and a sentence. */
  code: text,
  reason: text,
  /** The files that it changed, or those that conflict or are in the way. */
  files: texts,
  /** The runs before it in this merge that changed a conflicting file. */
  conflicts_with: texts,
});

export type MergeResult = v.InferOutput<typeof mergeResultSchema>;

export function mergeResult(fields: v.InferInput<typeof mergeResultSchema>): MergeResult {
  return v.parse(mergeResultSchema, fields);
}
