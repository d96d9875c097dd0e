import { MAX_KEPT } from "../../agents/full-text/clipped-text.ts";
import { formatBytes, plural } from "../../base/text/units.ts";
import { isQueued } from "../../model/queue.ts";
import { isInteractive, type RunState, TEXT_FORMAT } from "../../model/state/run-state.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import type { Entry } from "./transcript.ts";

/** Says what a transcript does not hold, so that nobody takes it for all that happened. */
export function describeGaps(
  { open, health }: RunEntry,
  state: RunState | null,
  entries: readonly Entry[],
  { hasDisplay, clipped }: { hasDisplay: boolean; clipped: boolean },
): string[] {
  if (isQueued(state)) return ["The run has not started."];
  const silent = entries.filter((each) =>
    each.kind === "tool" && each.output === null && each.status === "done" && !["setup", "verify"].includes(each.name)
  );
  const gaps = [
    !state && "The record's state cannot be read, so how the run went is not known.",
    !hasDisplay && "The record's activity lines are missing or cannot be read.",
    health === "crashed"
      ? "The run crashed. Whatever happened after the last entry was not recorded."
      : open && "The run was still open when this was exported.",
    state?.outcome?.lost
      ? `The record is incomplete: ${state.outcome.lost}.`
      : state?.outcome?.capture === "failed" && "Part of the record was lost.",
    (state?.continues || state?.resume) && "It continues an earlier conversation, which is not included.",
    isInteractive(state) && "An interactive run's record holds what its agent reported, and not its screen.",
    state?.format === TEXT_FORMAT
      ? "The worker printed plain text. What its tools did is here only as far as it printed that."
      : silent.length > 0 && `The record holds no output for ${plural(silent.length, "tool call")}.`,
    clipped && `Of a tool's input or output, or a log, longer than ${formatBytes(MAX_KEPT)}, the middle is left out.`,
  ];
  return gaps.filter((gap) => typeof gap === "string" && gap !== "") as string[];
}
