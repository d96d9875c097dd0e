import { asObject, tryParse } from "../../base/json/narrow.ts";
import { DETACHED, TREE_VARIABLE } from "../../base/processes/process-tree.ts";
import { stopWasPosted } from "../../store/record/inbox.ts";
import { findSender } from "./find-sender.ts";
import { announce } from "./announce.ts";
import { recordFor } from "./find-record.ts";
import { startSidecar } from "./start-sidecar.ts";
import type { Agent } from "../../agents/agent.ts";
import { DEFAULT_HOOK_AGENT } from "../../agents/registry.ts";
import { markMissed } from "./missed-events.ts";
import { describeError } from "../../base/os/errors.ts";

/** Adds one hook's payload to its agent's record. The state is on disk by the time this resolves. */
export async function recordHook(payload: string, agent: Agent = DEFAULT_HOOK_AGENT): Promise<void> {
  const event = asObject(tryParse(payload));
  const adapter = isUnderRun() ? undefined : await agent.interactive?.adapter?.();
  const identity = adapter?.identify(event);
  const sender = adapter && identity && findSender(agent.name, adapter);
  if (!sender) return;
  let dir: string | undefined;
  try {
    using record = await recordFor(sender, identity, (each) => dir = each);
    if (!record || record.ended) return;
    record.noteMissedEvents();
    record.writer.raw.saveStdout(new TextEncoder().encode(`${payload.trim().replace(/[\r\n]+/g, " ")}\n`));
    // An agent that was started with no task is known by its first prompt.
    const task = identity.role === "prompt" && record.writer.header.task === null && identity.prompt;
    if (task) record.writer.adoptTask(task);
    record.saved.adapter = agent.name;
    record.update(agent.name, (turns) => adapter.translate(event, turns, sender.id.pid));
    // A seat ends with its exit status, and a run that is being stopped ends when its processes have gone.
    if (identity.role === "exit" && !record.saved.pane && !stopWasPosted(record.dir)) await record.end(0);
    else if (record.needsSidecar(adapter)) startSidecar(record.dir);
    await announce(record, null);
  } catch (error) {
    if (dir) markMissed(dir, describeError(error instanceof SuppressedError ? error.suppressed : error));
    throw error;
  }
}

/** `run` records its worker already. */
function isUnderRun(): boolean {
  return Boolean(Deno.env.get("AGENT_STREAM_PARENT")) || (Deno.env.get(TREE_VARIABLE) || DETACHED) !== DETACHED;
}
