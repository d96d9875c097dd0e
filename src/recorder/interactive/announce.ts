import type { Heartbeat } from "../../model/health/heartbeat.ts";
import { settlesWithin } from "../../base/os/time.ts";
import { DETACHED, TREE_VARIABLE } from "../../base/processes/tree-variable.ts";
import type { InteractiveRecord } from "./record.ts";
import { lacksConversation } from "../../model/state/resume.ts";

/** The agent waits for its hook, and a notifier only needs long enough to be handed its input. */
const PATIENCE_MS = 100;

/** Notifies once of each change that the user asked to hear of. `beat` is the sidecar's latest; a hook has none. */
export async function announce(record: InteractiveRecord, beat: Heartbeat | null): Promise<void> {
  const { state, saved } = record;
  const alarm = nameAlarm(record, beat);
  const calm = saved.conversation.resting ? "resting" : "in a turn";
  // Every turn begins and ends in a hook, for which the agent waits, so what is no alarm is left to the sidecar.
  const spell = alarm || (beat || saved.announced === calm ? calm : "");
  if (spell === saved.announced) return;
  saved.announced = spell;
  record.save();
  // An agent that has only just been opened has not stopped working.
  if (spell === "" || (spell === "resting" && saved.conversation.prompts === 0 && state.result === null)) return;

  const notifier = new (await import("../notify/notifier.ts")).Notifier(record.writer.header.spec?.notify);
  if (!notifier.isOn || (alarm === "" && !notifier.wants(saved.conversation.resting ? "idle" : "working"))) return;
  // Even when a hook starts it, a notifier speaks for the person, and so may answer.
  Deno.env.set(TREE_VARIABLE, DETACHED);
  const { notifying, HealthChanges } = await import("../notify/health-changes.ts");
  const { readHeartbeat } = await import("../../store/record/status-files.ts");
  const announcer = new HealthChanges([notifying(notifier)]);
  announcer.observe(state, beat ?? readHeartbeat(record.dir)?.beat ?? null, beat === null);
  await settlesWithin(PATIENCE_MS, announcer.settle());
}

/** Names a stretch that may be an alarm, without the cost of loading what judges and tells it. */
function nameAlarm({ state, saved: { conversation }, ended }: InteractiveRecord, beat: Heartbeat | null): string {
  if (ended) return "ended";
  if (beat?.stand_in?.missed) return "missed";
  if (state.requests[0]) return `blocked ${state.requests[0].id}`;
  if (conversation.resting && lacksConversation(state)) return "not resumed";
  if (conversation.resting) return state.turn_end === "failed" ? `failed ${state.counts.errors}` : "";
  if (beat?.stand_in?.suspended) return "stalled";
  return beat && Math.min(beat.silent_s, beat.inactive_s) >= beat.stall_after_s ? "stalled" : "";
}
