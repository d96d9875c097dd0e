import type { JsonObject } from "../../base/json/narrow.ts";
import type { InteractiveAdapter } from "../../agents/interactive/adapter.ts";
import { readSavedState, type SavedState } from "./saved-state.ts";
import { isRunning } from "../../base/processes/lookup.ts";
import { sleep } from "../../base/os/time.ts";
import { postedAnswer } from "../../store/record/inbox.ts";
import { InteractiveRecord } from "./record.ts";
import { viewAgent } from "./agent-view.ts";

const LOOK_MS = 100;

/**
 * Waits, as a hook, for an answer to one request. Resolves to what to print for the agent, or to null once the request
 * has been closed in some other way, such as at the keyboard.
 */
export async function awaitAnswer(
  dir: string,
  id: string,
  event: JsonObject,
  adapter: InteractiveAdapter,
): Promise<string | null> {
  const isOpen = ({ conversation }: SavedState): boolean => conversation.requests.some((request) => request.id === id);
  for (let seen; (seen = readSavedState(dir)) && isOpen(seen) && isRunning(seen.agent); await sleep(LOOK_MS)) {
    const answer = postedAnswer(dir, id);
    if (!answer) continue;
    using record = await InteractiveRecord.open(dir);
    if (!record || record.ended) return null;
    const agent = viewAgent(record.writer.header, record.saved);
    // The person at the keyboard may have been first, which fires no hook.
    record.update((turns) => adapter.poll?.(turns, agent), adapter);
    const reply = isOpen(record.saved) ? adapter.hookReply?.(event, answer, record.saved.conversation, agent) : null;
    if (!reply) continue;
    record.update((turns) => turns.release((request) => request.id === id, answer.how), adapter);
    return reply;
  }
  return null;
}
