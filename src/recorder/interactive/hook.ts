import { compactJson, isObject, tryParse } from "../../base/json/narrow.ts";
import { DETACHED, TREE_VARIABLE } from "../../base/processes/tree-variable.ts";
import { stopWasPosted } from "../../store/record/inbox.ts";
import { findSender } from "./find-sender.ts";
import { announce } from "./announce.ts";
import { recordFor } from "./find-record.ts";
import { startSidecar } from "./start-sidecar.ts";
import { importAdapter } from "../../agents/adapters.ts";
import { markMissed } from "./missed-events.ts";
import { describeError } from "../../base/os/errors.ts";
import { identifyProcess } from "../../base/processes/lookup.ts";
import { listAbilities, viewAgent } from "./agent-view.ts";
import { InteractiveRecord } from "./record.ts";
import type { InteractiveAdapter } from "../../agents/interactive/adapter.ts";
import { inheritedPane } from "./window.ts";

export interface HookOptions {
  agent: string;
  /** It was set up for one launch of a seat, and not in the user's settings. */
  seat?: boolean;
  /** The agent lets it wait for the answer to a request. */
  wait?: boolean;
}

/**
 * Adds a hook's payload, one event or an array of them, to its agent's record. The state is on disk by the time this
 * resolves: with `wait`, to a function that waits for what the hook should print.
 */
export async function recordHook(
  payload: string,
  options: HookOptions,
): Promise<(() => Promise<string | null>) | null> {
  const parsed = tryParse(payload);
  const adapter = isUnderRun() ? null : await importAdapter(options.agent);
  const events = (Array.isArray(parsed) ? parsed : [parsed]).filter(isObject)
    .flatMap((event) => [adapter?.identify(event)].flatMap((identity) => identity ? { event, identity } : []));
  const sender = adapter && events[0] && findSender(options.agent, adapter);
  if (!sender) return null;
  const waiter = options.wait ? identifyProcess(Deno.pid) : undefined;
  let dir: string | undefined;
  try {
    const opening = events.find(({ identity }) => ["start", "switch", "prompt"].includes(identity.role)) ?? events[0]!;
    using record = await recordFor(sender, opening.identity, (each) => dir = each);
    if (!record || record.ended || (record.saved.ownHooks && !options.seat)) return null;
    const { saved, writer } = record;
    record.noteMissedEvents();
    // A wrapper may have given the agent variables that its window had not.
    if (saved.pane && (saved.adapter !== options.agent || (options.seat && !saved.ownHooks))) {
      (await import("../../store/record/fingerprints.ts")).saveFingerprints(record.dir, Deno.env.toObject());
    }
    if (options.seat) saved.ownHooks = true;
    if (saved.adapter !== options.agent) adopt(record, options.agent, adapter);
    for (const { event } of events) {
      const text = event === parsed ? payload : compactJson(event);
      record.recordEvent(event, text, adapter, viewAgent(writer.header, saved), waiter);
    }
    // A seat ends with its exit status, and a run that is being stopped ends when its processes have gone.
    if (events.at(-1)!.identity.role === "exit" && !saved.pane && !stopWasPosted(record.dir)) await record.end(0);
    else if (record.needsSidecar(adapter)) startSidecar(record.dir);
    await announce(record, null);
    const request = waiter && saved.conversation.requests.find((each) => each.waiter === waiter);
    if (!request) return null;
    return async () =>
      await (await import("./waiting-hook.ts")).awaitAnswer(record.dir, request.id, events[0]!.event, adapter);
  } catch (error) {
    if (dir) markMissed(dir, describeError(error instanceof SuppressedError ? error.suppressed : error));
    throw error;
  }
}

/** Notes which agent a record's hooks come from, and so what can be done to it. */
function adopt(record: InteractiveRecord, agent: string, adapter: InteractiveAdapter): void {
  const { saved } = record;
  saved.adapter = agent;
  if (!saved.pane) saved.borrowedPane = inheritedPane();
  saved.can = listAbilities(adapter, Boolean(saved.pane ?? saved.borrowedPane));
  record.beat();
}

/** `run` records its worker already. */
function isUnderRun(): boolean {
  return Boolean(Deno.env.get("AGENT_STREAM_PARENT")) || (Deno.env.get(TREE_VARIABLE) || DETACHED) !== DETACHED;
}
