import { truncate } from "../../base/text/sanitise.ts";
import { chooseTheme } from "../../store/config/theme-choice.ts";
import { DEFAULT_STALL_MS } from "../../model/health/heartbeat.ts";
import { type ProcessId, ProcessTree } from "../../base/processes/process-tree.ts";
import { projectName } from "../../store/record/header-file.ts";
import { recordPath, runsFolder } from "../../store/record/layout.ts";
import { HeartbeatWriter } from "../heartbeat-writer.ts";
import { assignSeatName } from "../../store/name-lock.ts";
import { newRunId } from "../headless/plan-run.ts";
import type { Header } from "../../model/state/header.ts";
import { INTERACTIVE_FORMAT } from "../../model/state/interactive.ts";
import { timestamp } from "../../model/state/run-state.ts";
import { replaceFile } from "../../base/os/files.ts";
import { gitBranch } from "../../base/os/git.ts";
import { waitForLock } from "./locking.ts";
import { newTurnState } from "../../agents/interactive-turns.ts";
import type { TmuxPane } from "./saved-state.ts";
import { InteractiveRecord } from "./record.ts";

export interface Subject {
  /** A seat's name. */
  name?: string;
  agent: string | null;
  cwd: string;
  task: string | null;
  command: string[] | null;
}

/** A folder for a record, locked so that an early hook waits until the record is whole. */
export interface Claim {
  id: string;
  dir: string;
  lock: Disposable;
}

export async function claimFolder(id: string = newRunId(Date.now())): Promise<Claim> {
  const dir = `${runsFolder()}/${id}`;
  return { id, dir, lock: await waitForLock(recordPath(dir, "writerLock")) };
}

export function createInteractive(
  { id, dir, lock }: Claim,
  subject: Subject,
  agent: ProcessId,
  pane: TmuxPane | null,
  minder: ProcessId | null = null,
): InteractiveRecord {
  const now = Date.now();
  const { name, cwd, task, command } = subject;
  const header: Header = {
    ...{ id, dir, name, cwd, task, command, agent: subject.agent, format: INTERACTIVE_FORMAT, created: timestamp(now) },
    ...{ project: projectName(cwd), branch: gitBranch(cwd), theme: themeFor(cwd) },
    ...{ parent: null, model_requested: null, model_source: null, seat: pane !== null || undefined },
    label: task && truncate(task.trim().split("\n", 1)[0]!, 1000),
  };
  // The heartbeat comes first: an open state without one could never be known to have crashed.
  const heart = new HeartbeatWriter(dir, DEFAULT_STALL_MS, null);
  heart.standIn = { seat: pane !== null, minder, hooks_lost: false };
  heart.beat({ id: agent, token: null, tree: new ProcessTree(agent, null) });
  replaceFile(recordPath(dir, "header"), `${JSON.stringify(header)}\n`);
  if (name !== undefined) assignSeatName(name, dir);
  if (task !== null) replaceFile(recordPath(dir, "task"), `${task}\n`);
  replaceFile(recordPath(dir, "timing"), `0 ${now}\n`);
  for (const file of ["events", "display"] as const) replaceFile(recordPath(dir, file), "");
  return new InteractiveRecord(dir, {
    ...{ agent, pane, speaker: null, startedMs: now, writtenMs: now, announced: "" },
    lengths: [-1, -1],
    conversation: newTurnState(),
  }, lock);
}

function themeFor(cwd: string): Header["theme"] {
  try {
    const { theme, loudness } = chooseTheme(cwd, Deno.env.toObject());
    return { name: theme.value, loudness: loudness.value };
  } catch {
    // A mistake in a config is no reason to leave an agent off the board.
    return null;
  }
}
