// Copilot CLI in a terminal: its session file, with hooks to say which file that is.
import { firstText, type JsonObject } from "../../base/json/narrow.ts";
import { sleep } from "../../base/os/time.ts";
import type { AgentLink, EventIdentity, InteractiveAdapter } from "../interactive/adapter.ts";
import type { Turns } from "../interactive/turns.ts";
import { CHOOSES_SESSION } from "./agent.ts";
import { hooksFile } from "./hooks.ts";
import { answerByKeys, promptByKeys } from "./keys.ts";
import { newMemory, recall } from "./memory.ts";
import { findStartDialog, readInputBox } from "./screen.ts";
import { readSession } from "./session-reader.ts";
import { rewind, settle, translateEntry } from "./session-events.ts";
import { findLockedSession, sessionFile, sessionLength, wasOpened } from "./session-folder.ts";

const PROGRAM = /(^|\/)copilot(\.exe)?$|\/@github\/copilot\/[\w-]+\.js$/;
const GIVES_TASK = /^(-i|--interactive)(=|$)/;
const READY_LOOK_MS = 400;
/** A seat's record is made just after its window, which may have taken its lock by then. */
const LOCK_SLACK_MS = 10_000;
/** Smaller, since the list names no process, and a run that was killed leaves its entry behind. */
const OPEN_SLACK_MS = 2000;

export const adapter: InteractiveAdapter = {
  abilities: { answer: "keys", prompt: "paste" },
  isProgram: (words) => words.slice(0, 2).some((word) => PROGRAM.test(word)),
  launch({ command, folder, hook, resume }) {
    const isChosen = command.some((word) => CHOOSES_SESSION.test(word));
    const session = resume ?? (isChosen ? null : crypto.randomUUID());
    const flags = session === null ? [] : [`${resume === null ? "--session-id" : "--resume"}=${session}`];
    return {
      command: [...command, `--plugin-dir=${folder}`, ...flags],
      files: {
        "plugin.json": JSON.stringify({ name: "agent-stream", version: "1.0.0", hooks: "hooks.json" }),
        "hooks.json": hooksFile(hook),
      },
      own: {
        last: { id: null, ms: Date.now() },
        expected: session === null ? null : { session, offset: sessionLength(session) },
        awaitsReady: !command.some((word) => GIVES_TASK.test(word)),
      },
    };
  },
  identify(hook) {
    const session = firstText(hook.sessionId);
    // A subagent's hooks give its own id as the session.
    if (session === null || "parentAgentId" in hook) return null;
    return { session, cwd: firstText(hook.cwd), role: hookRole(hook) };
  },
  translate(event, turns) {
    const session = firstText(event.sessionId);
    const role = hookRole(event);
    const isReady = event.ready === true && turns.talk.session === null;
    followFile(turns);
    if (session !== null && (isReady || role === "start" || role === "prompt")) {
      openSession(session, event.source === "new", turns);
      followFile(turns);
    }
    if (isReady && turns.talk.resting) turns.endTurn();
    if (role === "exit" && session === turns.talk.session) {
      settle(turns, Infinity);
      turns.leave();
    }
  },
  poll: followFile,
  pollsAtRest: (talk) => talk.transcript !== null,
  findDialog: (screen, talk) => talk.session === null ? findStartDialog(screen) : null,
  connect: (link) => void reportReady(link),
  answer: answerByKeys,
  prompt: promptByKeys,
  hookSettings: () => import("./install-hooks.ts"),
};

/** Copilot's payloads do not name their event, but each has a key of its own. */
function hookRole(hook: JsonObject): EventIdentity["role"] {
  return "source" in hook ? "start" : "prompt" in hook ? "prompt" : "reason" in hook ? "exit" : "other";
}

/** Turns to the session that is in use now. What its file holds from earlier runs is passed over. */
function openSession(session: string, isNew: boolean, turns: Turns): void {
  const { talk } = turns;
  const path = sessionFile(session);
  if (path !== talk.transcript?.path) {
    settle(turns, Infinity);
    turns.leave();
    talk.own = { ...newMemory(), last: { id: null, ms: Date.now() } };
    talk.transcript = { path, offset: isNew ? 0 : sessionLength(session) };
    if (talk.plan.splice(0).length > 0) turns.out.planRemoved();
  }
  if (session !== talk.session) turns.identify(session);
}

function followFile(turns: Turns): void {
  const { talk } = turns;
  const { expected } = recall(talk);
  turns.source = "session file";
  talk.transcript ??= expected && { path: sessionFile(expected.session), offset: expected.offset };
  const news = readSession(talk);
  if (!news) return talk.inTurn ? turns.loseTrack("its session file has gone") : undefined;
  if (news.wasRewound) rewind(turns);
  for (const entry of news.entries) {
    turns.kept.push(entry);
    translateEntry(entry, turns);
  }
  settle(turns, news.stillMs);
}

/**
 * Reports a seat ready once it has listed its session as open, or locked one, since no hook fires before a
 * prompt. Both come before any start-up dialog, so the report is held back until the input box is there too.
 */
async function reportReady(link: AgentLink): Promise<void> {
  for (;; await sleep(READY_LOOK_MS)) {
    const talk = await link.refresh();
    const { awaitsReady, expected } = recall(talk);
    if (!awaitsReady || talk.session !== null) return;
    if (readInputBox(await link.screen().catch(() => "")) === null) continue;
    const sessionId = expected && wasOpened(expected.session, link.agent.startedMs - OPEN_SLACK_MS)
      ? expected.session
      : findLockedSession(link.agent.pid, link.agent.startedMs - LOCK_SLACK_MS, expected?.session);
    if (sessionId !== null) return await link.emit({ ready: true, sessionId });
  }
}
