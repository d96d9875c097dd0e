// The short texts that stand for a run. All are clean, and none is clipped.

import type { RunEntry } from "../../monitor/entry.ts";
import { safe, separated } from "../cards/layout.ts";
import { basename } from "../../base/os/paths.ts";
import { formatDuration } from "../../base/text/units.ts";
import type { Look } from "../theme/look.ts";

const DAY_S = 86_400;

export function folderName({ snapshot }: RunEntry): string {
  return safe(basename(snapshot?.dir ?? ""));
}

/** `NAME · BRANCH`, else the record's folder. */
export function projectLabel(entry: RunEntry, look: Look): string {
  const name = safe(entry.state?.project.name);
  return name ? separated(look, name, safe(entry.state?.project.branch)) : folderName(entry);
}

/** For where there is room for only one name. The task, else the id, tells a project's unnamed runs apart. */
export function shortLabel(entry: RunEntry): string {
  const work = [safe(entry.state?.project.name), safe(entry.state?.task) || folderName(entry)];
  return safe(entry.name) || work.filter(Boolean).join(": ") || safe(entry.machine.name);
}

export function agentLabel({ state }: RunEntry, look: Look): string {
  return separated(look, safe(state?.agent), safe(state?.model ?? state?.model_requested));
}

/** A duration that stays short: days from the second one on. */
export function span(seconds: number): string {
  return seconds < 2 * DAY_S ? formatDuration(seconds) : `${Math.min(99_999, Math.floor(seconds / DAY_S))}d`;
}

/** The time since a moment in its largest unit: `42s`, `3m`, `5h`, `2d`. */
export function age(since: number, now: number): string {
  return /^\d+./.exec(span((now - since) / 1000))?.[0] ?? "";
}
