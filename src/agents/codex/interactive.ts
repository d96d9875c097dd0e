// Codex in a terminal: its session files tell of turns, and the status that it announces (OSC 7501) of dialogs.
//
// Its app server would tell more, but a Codex that is joined to one refuses `--add-dir`, most of `-c`, and permission
// flags on a resume. Watching must not change what a command means, so a seat runs Codex as the user would.

import { commandLine } from "../../base/processes/lookup.ts";
import type { AgentView, InteractiveAdapter } from "../interactive/adapter.ts";
import { followProgramStatus, type ProgramStatus } from "../interactive/program-status.ts";
import type { Turns } from "../interactive/turns.ts";
import { askAbout, findAskable } from "./calls.ts";
import { isTerminalProgram, seatCommand } from "./command-line.ts";
import { hasStarted, identifyHook, translateHook } from "./hooks.ts";
import { DIALOG_CLOSED, OTHER_DIALOG, pastePrompt, pressAnswer } from "./keyboard.ts";
import { type Memory, recall } from "./memory.ts";
import { findRollouts, followRollout, readRollouts } from "./rollout-files.ts";
import { showsChoices } from "./screen.ts";

/** The status and the session file are not written at the same instant. */
const SETTLE_MS = 1000;

export const adapter: InteractiveAdapter = {
  abilities: { answer: "keys", prompt: "paste" },
  isProgram: isTerminalProgram,
  launch: ({ command, resume }) => ({ command: seatCommand(command, resume) }),
  identify: identifyHook,
  translate(event, turns, agent) {
    if (event.type !== DIALOG_CLOSED && event.type !== OTHER_DIALOG) return translateHook(event, turns, agent);
    const { source, requests, calls } = turns.talk;
    const request = requests.find(({ id }) => id === event.request);
    const shown = calls.find(({ id }) => id === event.call);
    turns.source = source;
    turns.release((each) => each === request, "withdrawn");
    if (!request || !shown) return;
    for (const call of calls) if (call.id === request.call) call.wasAsked = false;
    askAbout([shown], turns, recall(turns.talk));
  },
  poll(turns, agent) {
    const memory = recall(turns.talk);
    const status = agent.terminal?.status ?? null;
    turns.source = "session file";
    for (const path of findRollouts(agent, turns.talk.resting)) followRollout(path, turns, memory, agent.startedMs);
    readRollouts(turns, memory);
    if (status) followStatus(status, turns, memory);
    else if (!memory.announces) followWithoutStatus(turns, memory, agent);
  },
  // It can go back to work with no prompt, as it does for a goal.
  pollsAtRest: (_, pid) => isTerminalProgram(commandLine(pid)),
  findDialog: (screen) => showsChoices(screen) ? "a start-up dialog" : null,
  answer: pressAnswer,
  prompt: pastePrompt,
  hookSettings: () => import("./install-hooks.ts"),
};

function followStatus(status: ProgramStatus, turns: Turns, memory: Memory): void {
  const { talk } = turns;
  const isNew = status.change !== memory.statusChange;
  if (isNew) turns.kept.push({ type: "program_status", ...status });
  Object.assign(memory, { announces: true, statusChange: status.change });
  const isAtRest = ["idle", "done", "error"].includes(status.state);
  const becameReady = isAtRest && !memory.isReady;
  memory.isReady ||= isAtRest;
  // There is no file before the first prompt, nor for a session that runs elsewhere.
  if (memory.threads.length === 0) return followProgramStatus(turns, status);
  if (status.state === "blocked") return followDialog(status, isNew, turns, memory);
  memory.unexplainedMs = null;
  // One start-up dialog has gone, and another may follow.
  if (!memory.isReady && talk.prompts === 0) {
    return talk.requests.some(({ seenIn }) => seenIn === "status")
      ? turns.loseTrack("it is still starting")
      : undefined;
  }
  turns.releaseSeen("status");
  turns.release(({ seenIn }) => !seenIn, "withdrawn");
  // A resumed conversation is ready.
  if (becameReady && talk.prompts === 0) {
    turns.source = "terminal";
    turns.endTurn();
  }
}

function followDialog({ kind, message }: ProgramStatus, isNew: boolean, turns: Turns, memory: Memory): void {
  const { talk } = turns;
  const asks = kind === "permission" ? kind : "input";
  const calls = findAskable(turns, memory, asks);
  // Between two looks one dialog has gone and another has come.
  if (isNew) turns.release(({ seenIn }) => seenIn !== "screen", "withdrawn");
  if (talk.requests.length > 0) return void (memory.unexplainedMs = null);
  memory.unexplainedMs ??= Date.now();
  if (!(isNew && calls.length > 0) && Date.now() - memory.unexplainedMs < SETTLE_MS) return;
  turns.source = "terminal";
  if (calls.length > 0) askAbout(calls, turns, memory);
  else turns.askSeen("status", asks, message ?? "see its terminal");
}

/** Hooks tell neither of an approval nor of a question. */
function followWithoutStatus(turns: Turns, memory: Memory, { pid }: AgentView): void {
  turns.release((request) => hasStarted(request, pid), "allow");
  const questions = findAskable(turns, memory, "input").filter(({ wasAsked }) => !wasAsked);
  if (questions.length > 0) askAbout(questions, turns, memory);
}
