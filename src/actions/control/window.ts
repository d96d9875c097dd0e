// Looking at and going to an interactive agent's tmux window, here or on another machine.
import { asObject, tryParse } from "../../base/json/narrow.ts";
import { sanitise, truncateLine } from "../../base/text/sanitise.ts";
import { type RunEntry, runHandle } from "../../monitor/entry.ts";
import { attachTo, readWindow } from "../../recorder/interactive/attach.ts";
import { requireAvailable } from "../available-actions.ts";
import { Refusal, requireOwner } from "./refusal.ts";
import { remoteOutput } from "./remote.ts";

/** More than any window shows. */
const MAX_SCREEN_LENGTH = 200_000;

/** What a run's window shows now, as text that is clean for a terminal. */
export async function peekAt(entry: RunEntry): Promise<string> {
  requireAvailable(entry, "peek");
  const { machine } = entry;
  const { dir } = entry.snapshot!;
  if (!machine.remote) requireOwner(dir);
  const screen = machine.remote
    ? asObject(tryParse((await remoteOutput(machine, ["peek", "--json", dir])).stdout)).screen
    : await readWindow({ dir, label: labelOf(entry) });
  if (typeof screen !== "string") throw new Refusal("refused-remotely", `${machine.name}: its answer holds no screen.`);
  return sanitise(screen.slice(0, MAX_SCREEN_LENGTH)).replace(/[ \t]+$/gm, "").replace(/^\n+|\n+$/g, "");
}

/** Gives this terminal to a run's window until the person leaves it. Resolves to the status of tmux or ssh. */
export async function attachToRun(entry: RunEntry): Promise<number> {
  requireAvailable(entry, "attach");
  const { dir } = entry.snapshot!;
  if (entry.machine.remote) return await entry.machine.remote.runInTerminal(["attach", dir]);
  requireOwner(dir);
  return await attachTo({ dir, label: labelOf(entry) });
}

function labelOf(entry: RunEntry): string {
  return truncateLine(runHandle(entry), 300);
}
