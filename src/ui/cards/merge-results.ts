// The words for merging and discarding.
import type { DiscardResult } from "../../actions/work/discard.ts";
import type { MergeResult } from "../../actions/work/merge-result.ts";
import type { MergeProgress } from "../../actions/work/merge.ts";
import { shellWord } from "../../base/os/programs.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { plural } from "../../base/text/units.ts";

export function mergeLabel({ machine, name, id }: Pick<MergeResult, "machine" | "name" | "id">): string {
  return truncateLine([machine, name ?? id].filter(Boolean).join(":"), 120);
}

export function describeMerge({ status, into, commit, check, code, reason, files }: MergeResult): string {
  const changed = plural(files.length, "file");
  const command = check && `\`${truncateLine(check, 100)}\``;
  const passed = command ? `${command} passed on the result` : "not checked";
  const text = {
    merged: `merged into ${into} as ${commit?.slice(0, 8)}: ${changed}, ${passed}${reason ? `; ${reason}` : ""}`,
    "would-merge": `would merge into ${into}: ${changed}, ${command ? `if ${command} passes` : "with no check"}`,
    "already-merged": `is already in ${into}`,
    "no-changes": "changed nothing, so there is nothing to merge",
    skipped: `skipped: ${reason}`,
    "not-merged": code === "may-have-acted" ? `${reason}` : `not merged: ${reason}`,
  }[status];
  return truncateLine(text, 1500);
}

export function describeMergeProgress(progress: MergeProgress): string {
  if (progress.kind === "waiting") return truncateLine(`waiting for another merge in ${progress.repository}`, 400);
  if (progress.kind === "checking") {
    const { name, id } = progress.run;
    return truncateLine(`checking ${name ?? id} on the merged result: ${progress.command}`, 200);
  }
  return truncateLine(`a merge in ${progress.checkout} had been cut short, and is now ${progress.outcome}`, 400);
}

export function describeDiscard({ machine, repository, ref, branch }: DiscardResult): string {
  const word = (text: string): string => /^[\w./-]+$/.test(text) ? text : shellWord(text);
  const command = `git -C ${word(repository)} branch ${word(branch)} ${word(ref)}`;
  return truncateLine(`discarded. To get the work back${machine ? `, on ${machine}` : ""}: ${command}`, 1500);
}
