import { DisplayReader } from "../../model/activity/line-reader.ts";
import type { RunMonitor } from "../../monitor/run-monitor.ts";
import { recordLoss } from "../../model/state/outcome.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { UserError } from "../../base/os/errors.ts";

const MAX_PLAIN_ANSWER_BYTES = 1024 * 1024;

/** A run's final answer as it was written. Throws when there is none, and says why. */
export async function finalAnswer(run: RunMonitor): Promise<string> {
  const { open, health, reason, state } = await run.look();
  // An idle agent has finished its turn, though its run stays open.
  if (open && health !== "idle") {
    throw new UserError(`there is no answer yet: the run is ${health}. \`agent-stream wait\` waits for it.`, 1);
  }
  const loss = state && recordLoss(state);
  // A text worker, or another program's record, has no answer file: its last words stand in, if saved.
  const answer = await run.text("answer") ??
    (health === "done" && !loss && (state?.format ?? TEXT_FORMAT) === TEXT_FORMAT ? await lastProse(run) : null);
  if (answer) return answer;
  if (loss) throw new UserError(`no final answer was saved: the run is ${health}, but ${loss}.`, 1);
  throw new UserError(`there is no final answer: the run is ${health}. ${reason}`, 1);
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
