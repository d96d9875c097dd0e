import { lookAtQueue } from "../../../actions/queue/control.ts";
import { UserError } from "../../../base/os/errors.ts";
import { plural } from "../../../base/text/units.ts";
import { isQueued } from "../../../model/queue.ts";
import { failure, type Finding, note, ok } from "./finding.ts";

/** Whether the queue's tasks will start. It says nothing of a queue that is empty and not paused. */
export async function checkQueue(): Promise<Finding[]> {
  try {
    const { tasks, pause } = await lookAtQueue();
    const waiting = tasks.filter(({ state }) => isQueued(state));
    const held = waiting.filter(({ needsPerson }) => needsPerson);
    if (held[0]) {
      const text = `${plural(held.length, "task needs", "tasks need")} a person: ${held[0].reason}`;
      return [(held[0].health === "stalled" ? failure : note)("queue", text, "`agent-stream queue` shows them.")];
    }
    if (pause) return [note("queue", pause.reason)];
    return waiting.length > 0 ? [ok("queue", `${plural(waiting.length, "task")} waiting`)] : [];
  } catch (error) {
    if (error instanceof UserError) return [failure("queue", error.message, "Add the waiting tasks again after that.")];
    throw error;
  }
}
