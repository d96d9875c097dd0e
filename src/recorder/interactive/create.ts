import { chooseTheme } from "../../store/config/theme-choice.ts";
import type { ProcessId } from "../../base/processes/process-tree.ts";
import { projectName } from "../../store/record/header-file.ts";
import { newRunId } from "../../store/record/run-id.ts";
import { recordPath, runsFolder } from "../../store/record/layout.ts";
import { assignSeatName } from "../../store/name-lock.ts";
import { type Header, labelForTask } from "../../model/state/header.ts";
import { INTERACTIVE_FORMAT, timestamp } from "../../model/state/run-state.ts";
import { gitBranch } from "../../base/os/git.ts";
import { waitForLock } from "../../base/os/lock.ts";
import { newTurnState } from "../../agents/interactive/turn-state.ts";
import type { SavedState, TmuxPane } from "./saved-state.ts";
import { beatOnce, InteractiveRecord } from "./record.ts";
import { createRecord } from "../../store/record/create.ts";
import type { JsonObject } from "../../base/json/narrow.ts";
import { buildName } from "../../base/os/self.ts";

export interface Subject {
  /** A seat's name. */
  name?: string;
  agent: string | null;
  cwd: string;
  task: string | null;
  command: string[] | null;
  /** The agent whose adapter reads it, what that must remember from the start, and what can be done to it. */
  watch?: Pick<SavedState, "adapter" | "can" | "borrowedPane"> & { own?: JsonObject };
  /** It is being given its task, and is not idle before it has taken that. */
  awaitsTask?: boolean;
  /** More for its header. */
  header?: Partial<Header>;
}

/** A folder for a record, locked so that an early hook waits until the record is whole. */
export interface Claim {
  id: string;
  dir: string;
  lock: Disposable;
}

export async function claimFolder(id: string = newRunId(Date.now()), dir = `${runsFolder()}/${id}`): Promise<Claim> {
  return { id, dir, lock: await waitForLock(recordPath(dir, "writerLock")) };
}

/** Makes the record of an interactive agent. The claim passes to the result. */
export function createInteractive(
  { id, dir, lock }: Claim,
  subject: Subject,
  agent: ProcessId,
  pane: TmuxPane | null,
  sidecar: ProcessId | null = null,
): InteractiveRecord {
  const now = Date.now();
  const { name, cwd, task, command } = subject;
  const header: Header = {
    written_by: buildName(),
    ...{ id, dir, name, cwd, task, command, agent: subject.agent, format: INTERACTIVE_FORMAT, created: timestamp(now) },
    ...{ project: projectName(cwd), branch: gitBranch(cwd), theme: themeFor(cwd) },
    ...{ parent: null, model_requested: null, model_source: null, seat: pane !== null || undefined },
    label: task && labelForTask(task),
    ...subject.header,
  };
  const { own = {}, ...watch } = subject.watch ?? {};
  const awaitedTask = subject.awaitsTask ? { readyMs: null } : null;
  const saved: SavedState = {
    ...{ ...watch, agent, pane, speaker: null, announced: "", conversation: { ...newTurnState(), own, awaitedTask } },
    ...{ startedMs: now, writtenMs: now, lengths: [-1, -1] },
  };
  // The heartbeat comes first: an open state without one could never be known to have crashed.
  const writer = createRecord(header, () => beatOnce(dir, saved, sidecar));
  if (name !== undefined) assignSeatName(name, dir);
  return new InteractiveRecord(writer, saved, lock);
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
