// Hands pushes to a process of their own, so that no run waits for a network.
import { spawnSelf } from "../../base/os/self.ts";
import { isSenderAtWork, type Push, pushPaths, savePush } from "../../store/outbox.ts";
import { homeFolder } from "../../store/record/layout.ts";

/** Carries a push that could not be saved. */
export const UNSAVED_PUSH = "AGENT_STREAM_UNSAVED_PUSH";

export function sendPush(push: Push): void {
  try {
    savePush(push);
  } catch {
    // A full disk is itself an alarm. A variable has no room for the whole state.
    const json = JSON.stringify({ ...JSON.parse(push.json), state: null });
    return startSender({ [UNSAVED_PUSH]: JSON.stringify({ ...push, json }) });
  }
  // Even while the lock is held, since its holder may only be looking.
  startSender({});
}

/** Starts a sender if pushes wait and none is at work, as after a restart. */
export function reviveSender(): void {
  if (pushPaths().length === 0) return;
  if (!isSenderAtWork()) startSender({});
}

function startSender(more: Record<string, string>): void {
  // It speaks for the person, and so may answer, even for a run that another run started.
  const { AGENT_STREAM_PARENT: _, [UNSAVED_PUSH]: _earlier, ...env } = Deno.env.toObject();
  spawnSelf(["push-sender"], "null", "/", { ...env, AGENT_STREAM_HOME: homeFolder(), ...more }).unref();
}
