// Finds and reads the session files ("rollouts") of a running Codex: one for each conversation and each subagent.

import { asNumber, asObject, asString, firstText, tryParse } from "../../base/json/narrow.ts";
import { readPart } from "../../base/os/files.ts";
import { commandLine, listChildren } from "../../base/processes/lookup.ts";
import { system } from "../../base/system/current.ts";
import type { AgentView } from "../interactive/adapter.ts";
import { readNewEntries } from "../interactive/session-file.ts";
import type { Turns } from "../interactive/turns.ts";
import { isTerminalProgram } from "./command-line.ts";
import type { Memory } from "./memory.ts";
import { tellEntry } from "./rollout.ts";

const ROLLOUT = /\/rollout-[^/]+\.jsonl$/;
const HEAD_BYTES = 1024 * 1024;
/** Of a file that was there before, only this much of the end can be news. */
const TAIL_BYTES = 2 * 1024 * 1024;
/** How long a file may have been open before it is noticed. */
const NOTICE_MS = 15_000;
/** How long a list of open files is used, in a turn and at rest, where making one starts a program. */
const LIST_LIFE_MS = system.looksAreCheap ? { busy: 0, resting: 0 } : { busy: 2000, resting: 10_000 };

/** Only saves work: it is made again whenever it is missing or old. */
let listed: { key: string; atMs: number; paths: string[] } | null = null;

/** The session files that the agent is writing. Its own open files tell it from others in the same folder. */
export function findRollouts({ pid, terminal }: AgentView, isResting: boolean): string[] {
  const key = `${pid} ${terminal?.status?.change}`;
  const isBusy = !isResting || terminal?.status?.state === "working";
  if (listed?.key !== key || Date.now() - listed.atMs >= LIST_LIFE_MS[isBusy ? "busy" : "resting"]) {
    const programs = [pid, ...listChildren(pid)].filter((each) => isTerminalProgram(commandLine(each)));
    // The launcher from npm comes first, and a shared server is none of these.
    const paths = programs.slice(0, 2).flatMap(system.filesBeingWritten).filter((path) => ROLLOUT.test(path));
    listed = { key, atMs: Date.now(), paths };
  }
  return listed.paths;
}

/** Starts to follow a session file, once its first line is there. */
export function followRollout(path: string, turns: Turns, memory: Memory, startedMs: number): void {
  const name = path.slice(path.lastIndexOf("/"));
  const head = memory.threads.some((each) => each.path.endsWith(name)) ? null : readPart(path, 0, HEAD_BYTES);
  if (!head) return;
  const first = asObject(tryParse(new TextDecoder().decode(head.bytes).split("\n", 1)[0]!));
  const meta = asObject(first.payload);
  const id = firstText(meta.id);
  if (first.type !== "session_meta" || id === null) return;
  const subagent = asObject(meta.source).subagent;
  // Codex's own helpers, such as those that review approvals or write memories, are no part of the conversation.
  const isOwnHelper = subagent !== undefined ? !asObject(subagent).thread_spawn : !!asObject(meta.source).internal;
  const isOld = Date.parse(asString(first.timestamp) ?? "") < startedMs;
  memory.threads.push({
    path,
    id,
    isSubagent: subagent !== undefined || isOwnHelper,
    offset: isOld ? Math.max(0, head.size - TAIL_BYTES) : 0,
    sinceMs: isOld && memory.threads.length > 0 ? Math.max(startedMs, Date.now() - NOTICE_MS) : startedMs,
    firstOrdinal: isOwnHelper ? Number.MAX_SAFE_INTEGER : asNumber(meta.subagent_history_start_ordinal) ?? 0,
  });
  if (memory.threads.at(-1)!.isSubagent || turns.talk.inTurn) return;
  turns.identify(id);
  // Naming a session reads as the start of work, which taking up an old one is not.
  if (isOld && memory.isReady && turns.talk.resting) turns.endTurn();
}

/** Tells what the session files have gained, in the order in which it happened. */
export function readRollouts(turns: Turns, memory: Memory): void {
  const news = memory.threads.flatMap((thread) =>
    readNewEntries({ transcript: thread })
      .map((entry) => ({ entry, thread, atMs: Date.parse(asString(entry.timestamp) ?? "") }))
      .filter(({ entry, atMs }) => atMs >= thread.sinceMs && (asNumber(entry.ordinal) ?? 0) >= thread.firstOrdinal)
  );
  for (const { entry, thread } of news.sort((a, b) => a.atMs - b.atMs)) {
    turns.source = "session file";
    turns.kept.push(entry);
    tellEntry(entry, thread, turns, memory);
  }
}
