// Esc and an approval fire no hook. These are the traces that they do leave.
import { asArray, asNumber, asObject, asString, type JsonObject, tryParse } from "../../base/json/narrow.ts";
import { commandLine, listChildren } from "../../base/processes/lookup.ts";
import { readRegularFile } from "../../base/os/files.ts";
import type { OpenPrompt, TurnState } from "../interactive/turn-state.ts";
import type { Turns } from "../interactive/turns.ts";
import { readNewEntries } from "../interactive/session-file.ts";

const INTERRUPTED = /^\[Request interrupted by user( for tool use)?\]$/;
const COMPARED_LENGTH = 200;
const MAX_STATUS_BYTES = 64 * 1024;
/** Hooks and the transcript say more than the status file, so they get the chance to say it first. */
const HEAD_START_MS = 1000;

/** Acts on the whole lines that the transcript has gained. */
export function readTranscript(turns: Turns): void {
  for (const entry of readNewEntries(turns.talk)) {
    if (entry.type === "call-started") turns.release(({ call }) => call !== null && call === entry.toolUseId, "allow");
    if (entry.type === "user" && entry.isSidechain !== true && !turns.talk.resting) onUserEntry(entry, turns);
  }
}

function onUserEntry(entry: JsonObject, turns: Turns): void {
  // The transcript is written late, so the end of one turn can land after the next has begun.
  if (entry.promptId && entry.promptId === turns.talk.earlierPrompt) return;
  const { content } = asObject(entry.message);
  const blocks: JsonObject[] = typeof content === "string" ? [{ text: content }] : asArray(content).map(asObject);
  for (const block of blocks) {
    if (INTERRUPTED.test(asString(block.text) ?? "")) return turns.interrupt();
    const id = asString(block.tool_use_id);
    if (id === null || !turns.talk.requests.some(({ call }) => call === id)) continue;
    if (block.is_error !== true) turns.release(({ call }) => call === id, "allow");
    else if (turns.closeCall(id, "deny")) turns.out.toolFailed(id, block.content);
  }
}

/** Reads the status file that Claude Code keeps for each of its processes; null if it has none for this session. */
export function readStatusFile({ transcript, session }: TurnState, agentPid: number): JsonObject | null {
  const folder = /^(.*)\/projects\/[^/]+\/[^/]+$/.exec(transcript?.path ?? "")?.[1];
  if (folder === undefined) return null;
  const file = asObject(tryParse(readRegularFile(`${folder}/sessions/${agentPid}.json`, MAX_STATUS_BYTES).text ?? ""));
  return file.sessionId === session ? file : null;
}

/** Acts on the status file. It alone shows an Esc before the answer has begun, and dialogs that fire no hook. */
export function followStatus(turns: Turns, agentPid: number, writtenMs: number): void {
  const { talk } = turns;
  const { status, waitingFor, statusUpdatedAt } = readStatusFile(talk, agentPid) ?? {};
  const changed = asNumber(statusUpdatedAt) ?? 0;
  const isSettled = Date.now() - changed >= HEAD_START_MS;
  if (status === "waiting") {
    // In a turn, a hook may be about to say more, or have just told of the answer.
    const hookMayKnow = talk.inTurn && (!isSettled || Date.now() - writtenMs < HEAD_START_MS);
    if (talk.requests.length > 0 || hookMayKnow) return;
    const kind = waitingFor === "permission prompt" ? "permission" : "input";
    return turns.askSeen("status", kind, `${asString(waitingFor) ?? "a dialog"} in its terminal`);
  }
  if (status !== undefined) turns.releaseSeen("status");
  // A start-up dialog opens a moment after the first `idle`.
  const isStarting = talk.prompts === 0 &&
    (status === undefined ? Date.now() - writtenMs < 5 * HEAD_START_MS : !isSettled);
  if (talk.stopping && status !== "busy" && !isStarting) return turns.endTurn();
  // From here on it counts only if it changed after the last thing that was recorded.
  if (changed <= writtenMs || !isSettled) return;
  // `shell` is idle with a command left running.
  if (status === "idle" || status === "shell") {
    talk.helpers = [];
    if (talk.inTurn) turns.interrupt();
    else if (!talk.resting && !talk.compacting && talk.requests.length === 0) turns.endTurn();
  } else if (status === "busy") {
    turns.release(({ owner }) => owner === null, "allow");
    if (!talk.resting) return;
    turns.work();
    // No hook began this work, so none may end it.
    talk.stopping = true;
  }
}

/** Whether the agent has started the command that it asked about. Its other children come and go at any time. */
export function wasApproved({ command, bystanders }: OpenPrompt, agentPid: number): boolean {
  const wanted = squash(command ?? "");
  return wanted !== "" && listChildren(agentPid).some((pid) => {
    const running = bystanders.includes(pid) ? "" : squash(commandLine(pid).join(" "));
    return running.includes(`eval${wanted.slice(0, COMPARED_LENGTH)}`) || running === wanted ||
      running.endsWith(`-c${wanted}`);
  });
}

/** Quoting a command for a shell changes only these characters. */
function squash(command: string): string {
  return command.replace(/[\s'"\\]/g, "");
}
