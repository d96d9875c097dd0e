import { DisplayReader } from "../../model/activity/line-reader.ts";
import type { RunMonitor } from "../../monitor/run-monitor.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { requireAvailable } from "../available-actions.ts";
import { Refusal } from "./refusal.ts";

const MAX_PLAIN_ANSWER_BYTES = 1024 * 1024;

/** Reads a run's final answer as it was written. Throws when there is none, and says why. */
export async function finalAnswer(run: RunMonitor): Promise<string> {
  const entry = await run.look();
  requireAvailable(entry, "read");
  const { health, reason, state } = entry;
  const loss = state?.outcome?.lost;
  // A text worker, or another program's record, has no answer file: its last words stand in, if saved.
  const answer = await run.text("answer") ??
    (health === "done" && !loss && (state?.format ?? TEXT_FORMAT) === TEXT_FORMAT ? await lastProse(run) : null);
  if (answer) return answer;
  if (loss) throw new Refusal("no-answer", `no final answer was saved: the run is ${health}, but ${loss}.`);
  throw new Refusal("no-answer", `there is no final answer: the run is ${health}. ${reason}`);
}

async function lastProse(run: RunMonitor): Promise<string> {
  const part = await run.machine.read(run.dir, "display", -MAX_PLAIN_ANSWER_BYTES, MAX_PLAIN_ANSWER_BYTES);
  let prose = "";
  let last = "";
  let reasoning = false;
  for (const activity of part ? new DisplayReader().push(part.bytes) : []) {
    if (activity.kind === "text" && !reasoning) prose += activity.endsLine ? `${activity.text}\n` : activity.text;
    if (activity.kind === "text") continue;
    reasoning = activity.kind === "think";
    if (prose.trim() !== "") last = prose;
    prose = "";
  }
  return prose.trim() === "" ? last : prose;
}
