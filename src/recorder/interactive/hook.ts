import { truncate } from "../../base/text/sanitise.ts";
import { asObject, asString, firstText, type JsonObject, tryParse } from "../../base/json/narrow.ts";
import { listChildren } from "../../base/processes/lookup.ts";
import { DETACHED, TREE_VARIABLE } from "../../base/processes/process-tree.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { stopWasPosted } from "../../store/record/inbox.ts";
import { recordPath } from "../../store/record/layout.ts";
import { fileInfo, removeQuietly, replaceFile } from "../../base/os/files.ts";
import { findSender } from "../../agents/claude/find-process.ts";
import { announce } from "./announce.ts";
import { isFarewell, translateHook } from "../../agents/claude/hooks.ts";
import { recordFor } from "./find-record.ts";
import { Turns, type TurnState } from "../../agents/interactive-turns.ts";
import type { InteractiveRecord } from "./record.ts";
import { startSidecar } from "./start-sidecar.ts";

/** Adds one hook's payload to its agent's record. The state is on disk by the time this resolves. */
export async function recordHook(payload: string): Promise<void> {
  const hook = asObject(tryParse(payload));
  if (isUnderRun() || firstText(hook.hook_event_name) === null || firstText(hook.session_id) === null) return;
  const sender = findSender();
  using record = sender && await recordFor(sender, hook);
  if (!sender || !record || record.ended) return;
  record.saveEvent(payload);

  const { dir, memo } = record;
  const talk = memo.conversation;
  const wasInTurn = talk.inTurn;
  followTranscript(hook, talk);
  if (hook.hook_event_name === "UserPromptSubmit") adoptTask(record, firstText(hook.prompt));
  const turns = new Turns(talk);
  translateHook(hook, turns, () => listChildren(sender.id.pid));
  if (hook.hook_event_name === "Stop") keepAnswer(dir, turns.out.answer);
  if (hook.hook_event_name === "StopFailure") keepAnswer(dir, null);
  record.write(turns.take());

  // A seat ends with its exit status, and a run that is being stopped ends when its processes have gone.
  if (isFarewell(hook) && !memo.pane && !stopWasPosted(dir)) {
    const failed = hook.reason === "other" && record.state.activity.kind === "error";
    record.end(wasInTurn ? "cancelled" : failed ? "error" : "success", 0);
  } else if (memo.pane || !talk.resting) startSidecar(dir);
  await announce(record, null);
}

/** `run` records its worker already. */
function isUnderRun(): boolean {
  return Boolean(Deno.env.get("AGENT_STREAM_PARENT")) || (Deno.env.get(TREE_VARIABLE) || DETACHED) !== DETACHED;
}

/** What a transcript held before the agent went to work says nothing about that work. */
function followTranscript(hook: JsonObject, talk: TurnState): void {
  const path = asString(hook.transcript_path);
  if (!path?.startsWith("/")) return;
  if (talk.resting || path !== talk.transcript?.path || hook.hook_event_name === "UserPromptSubmit") {
    talk.transcript = { path, offset: fileInfo(path)?.size ?? 0 };
  }
}

/** An agent that was started with no task is known by its first prompt. */
function adoptTask({ dir, state }: InteractiveRecord, task: string | null): void {
  if (state.task !== null || task === null) return;
  const label = truncate(task.trim().split("\n", 1)[0]!, 1000);
  replaceFile(
    recordPath(dir, "header"),
    `${JSON.stringify({ ...readHeader(dir), task: truncate(task, 10_000), label })}\n`,
  );
  replaceFile(recordPath(dir, "task"), `${task}\n`);
}

function keepAnswer(dir: string, answer: string | null): void {
  if (answer === null) removeQuietly(recordPath(dir, "answer"));
  else replaceFile(recordPath(dir, "answer"), answer);
}
