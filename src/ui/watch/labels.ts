// The short texts that stand for a run. All are clean, and none is clipped.

import type { RunEntry } from "../../monitor/entry.ts";
import { cleanLine, separated } from "../cards/layout.ts";
import { basename } from "../../base/os/paths.ts";
import { formatDuration, plural } from "../../base/text/units.ts";
import type { Look } from "../theme/look.ts";

const DAY_S = 86_400;

export function folderName({ snapshot }: RunEntry): string {
  return cleanLine(basename(snapshot?.dir ?? ""));
}

/** `NAME · BRANCH`, else the record's folder. */
export function projectLabel(entry: RunEntry, look: Look): string {
  const name = cleanLine(entry.state?.project.name);
  return name ? separated(look, name, cleanLine(entry.state?.project.branch)) : folderName(entry);
}

/** For where there is room for only one name. The task, else the id, tells a project's unnamed runs apart. */
export function shortLabel(entry: RunEntry): string {
  const work = [cleanLine(entry.state?.project.name), cleanLine(entry.state?.task) || folderName(entry)];
  return cleanLine(entry.name) || work.filter(Boolean).join(": ") || cleanLine(entry.machine.name);
}

/** A run's name, or else its agent and its task. */
export function runTitle({ name, state }: RunEntry): string {
  const work = [cleanLine(state?.agent), cleanLine(state?.task)].filter(Boolean).join(": ");
  return cleanLine(name) || work || cleanLine(state?.project.name);
}

/** The one file that a run changed, or how many: as git saw its worktree, or else as far as its own edits tell. */
export function changedLabel({ state }: RunEntry): string {
  const { files, files_left_out = 0 } = state?.worktree ?? {};
  const known = files ?? state?.edited?.files ?? [];
  const count = known.length + files_left_out;
  if (!files && state?.edited?.more) return `${count}+ files`;
  return count === 0 ? "" : count === 1 && known[0] ? cleanLine(basename(known[0])) : plural(count, "file");
}

export function agentLabel({ state }: RunEntry, look: Look): string {
  return separated(
    look,
    cleanLine(state?.agent),
    cleanLine(state?.model ?? state?.model_requested ?? state?.agent_name),
  );
}

/** A duration that stays short: days from the second one on. */
export function formatSpan(seconds: number): string {
  return seconds < 2 * DAY_S ? formatDuration(seconds) : `${Math.min(99_999, Math.floor(seconds / DAY_S))}d`;
}

/** The time since a moment in its largest unit: `42s`, `3m`, `5h`, `2d`. */
export function formatAge(since: number, now: number): string {
  return /^\d+./.exec(formatSpan((now - since) / 1000))?.[0] ?? "";
}
