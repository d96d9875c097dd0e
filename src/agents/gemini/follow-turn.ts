// Decides what Gemini is doing from its window title, its session file and what any hooks have said.
import { fileInfo } from "../../base/os/files.ts";
import type { AgentView } from "../interactive/adapter.ts";
import type { Turns } from "../interactive/turns.ts";
import { forgetTurn, recall } from "./memory.ts";
import { askAboutDialog, isCommandRunning } from "./requests.ts";
import { findSessionFile, readSession, startTurn } from "./session-file.ts";

/** How long the title and the file may disagree before the file is taken to have no more to say. */
const DOUBT_MS = 2000;
/** On a busy machine, the title can still say Ready long after a prompt is taken. */
const TITLE_LAG_MS = 30_000;
const START_MS = 1000;
/** With no file to show that start-up is over, how long a dialog is given to appear. */
const BLIND_START_MS = 10_000;

type Title = "ready" | "working" | "asking";

/** What the title says. Null where it cannot be seen, or the user has switched its status off. */
export function readTitle({ terminal }: AgentView): Title | null {
  const title = terminal?.title ?? "";
  if (/^◇\s+Ready/.test(title)) return "ready";
  if (/^✋\s+Action Required/.test(title)) return "asking";
  return /^[✦⏲]\s/.test(title) ? "working" : null;
}

export function followTurn(turns: Turns, agent: AgentView): void {
  const { talk } = turns;
  const memory = recall(talk);
  const title = readTitle(agent);
  // When it restarts, as after folder trust, it deletes a session with no prompt and begins it again under a new name.
  if (talk.transcript && talk.prompts === 0 && !fileInfo(talk.transcript.path)) talk.transcript = null;
  if (!talk.transcript && memory.session) {
    const file = findSessionFile(memory.session, agent.cwd);
    if (file) talk.transcript = { path: file.path, offset: 0 };
  }
  turns.source = title ? "terminal" : "session file";
  readSession(turns);
  const hasFileGrown = turns.kept.length > 0;
  if (title !== null && title !== memory.title) {
    turns.kept.push({ type: "title", title: agent.terminal?.title?.trim() });
  }
  memory.title = title ?? undefined;
  if (talk.inTurn) return followWork(turns, title, agent.pid);
  if (!memory.isReady) {
    // The title says Ready, and the session begins, behind the trust dialog too, so that is given time to be drawn.
    const hasBegun = memory.session ? Boolean(memory.hasBegun ||= hasFileGrown) : title === "ready";
    if (!hasBegun || !hasLasted(turns, memory.session ? START_MS : BLIND_START_MS)) return;
    memory.isReady = true;
    forgetTurn(talk);
    return talk.requests.length > 0 ? turns.out.note("it has started") : turns.endTurn();
  }
  if (title === null || title === "ready") delete memory.doubtSince;
  // A command such as /compress, or a conversation in another file, as after /clear.
  else if (hasLasted(turns, DOUBT_MS)) startTurn(null, turns);
}

function followWork(turns: Turns, title: Title | null, pid: number): void {
  const { talk } = turns;
  const memory = recall(talk);
  if (title === null && !memory.hasHooks && talk.calls.length > 0) {
    if (talk.requests.length === 0 && !hasLasted(turns, DOUBT_MS)) return;
    return turns.loseTrack("with no status in its title and no hooks, a dialog cannot be told from work");
  }
  const mayAsk = title === null ? memory.dialog !== undefined : title === "asking";
  // The title also calls for action when a running command has been quiet for a while.
  const isAsking = mayAsk && !isCommandRunning(talk, pid);
  // The title says nothing of a dialog that only the screen shows.
  const hasAsked = talk.requests.some(({ seenIn }) => seenIn !== "screen");
  if (isAsking && !hasAsked) {
    turns.source = memory.dialog ? "events" : "terminal";
    askAboutDialog(turns);
  } else if (!isAsking && hasAsked && title !== "ready") {
    turns.release(() => true, mayAsk ? "allow" : "withdrawn");
    delete memory.dialog;
    turns.work();
  }
  memory.wasBusy ||= title !== "ready";
  const patience = memory.wasBusy ? DOUBT_MS : TITLE_LAG_MS;
  const hasReply = memory.reply !== undefined;
  const seemsOver = title === null ? memory.hasEnded || hasReply : title === "ready";
  if (seemsOver) {
    if ((hasReply && (title === "ready" || memory.hasEnded)) || hasLasted(turns, patience)) settleTurn(turns);
  } else delete memory.doubtSince;
}

/** Ends a turn that is known to be over. Only a last message from the model makes it a success. */
export function settleTurn(turns: Turns): void {
  const { reply, error } = recall(turns.talk);
  forgetTurn(turns.talk);
  if (reply?.trim()) return turns.finish(reply);
  if (error !== undefined) return turns.fail(error, "error");
  turns.abandon();
  turns.out.unconfirmed("its session file shows no answer");
  turns.answer = null;
  turns.endTurn();
}

/** Follows the file that a hook names, from its present end. */
export function followFile(turns: Turns, path: string | null): void {
  if (!path?.startsWith("/") || path === turns.talk.transcript?.path) return;
  turns.talk.transcript = { path, offset: fileInfo(path)?.size ?? 0 };
}

function hasLasted({ talk }: Turns, ms: number): boolean {
  return Date.now() - (recall(talk).doubtSince ??= Date.now()) >= ms;
}
