import { waitForLock } from "../../base/os/lock.ts";
import { localRuns } from "../../monitor/board-monitor.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { stopInteractive } from "../../recorder/interactive/close-record.ts";
import { readSavedState } from "../../recorder/interactive/saved-state.ts";
import { askPane } from "../../recorder/interactive/tmux-client.ts";
import { nextPrompt } from "../../store/record/inbox.ts";
import { recordPath } from "../../store/record/layout.ts";

/** Stops an interactive agent that is still as idle as `run` shows it. Resolves to null, or to why it was spared. */
export async function stopIfIdle(run: RunEntry): Promise<string | null> {
  const { dir } = run.snapshot!;
  const saved = readSavedState(dir);
  // No record shows a prompt that is half typed.
  if (saved && Number(await askPane(saved, "#{window_active_clients}")) > 0) return "someone is at its window";
  let stopping: Promise<boolean>;
  {
    // A turn's start is recorded under this lock, so none can be between the last look and the signal.
    using _lock = await waitForLock(recordPath(dir, "writerLock"));
    const [now] = await localRuns(dir);
    if (now?.health !== "idle" || progress(now) !== progress(run)) return "it has just been at work";
    if (nextPrompt(dir)) return "a prompt is on its way to it";
    // This signals before it first waits, and then needs the lock itself.
    stopping = stopInteractive(dir);
  }
  await stopping;
  return null;
}

function progress({ state }: RunEntry): string {
  return JSON.stringify([state?.session, state?.counts]);
}
