// A `fleet up` that is interrupted can leave a window whose record was never made, and so can deleting the records.
import { asArray, asString, tryParse } from "../../base/json/narrow.ts";
import { systemTable } from "../../base/processes/process-table.ts";
import { recordPath, runsFolder } from "../../store/record/layout.ts";
import { fileInfo } from "../../base/os/files.ts";
import { basename, dirname } from "../../base/os/paths.ts";
import { findProgram } from "../../base/os/programs.ts";
import { claimFolder, createInteractive, type Subject } from "./create.ts";
import { SEAT_VARIABLE } from "./find-record.ts";
import { startSidecar } from "./start-sidecar.ts";
import { tmux } from "./tmux-client.ts";
import { InteractiveRecord } from "./record.ts";
import { clearUnfinished } from "../../store/record/create.ts";

const TAG = "@agent-stream-seat";
/** A pane that the user has split off has the window's tag, but not its command. */
const PANE_FORMAT = `#{m:*${SEAT_VARIABLE}=*,#{pane_start_command}} #{pane_dead} #{pane_id} #{pane_pid} #{${TAG}}`;

/** The tmux command that says whose window this is. */
export function tagWindow(target: string, name: string, dir: string): string[] {
  return ["set-option", "-w", "-t", target, TAG, JSON.stringify([name, dir])];
}

/**
 * Gives these seats' windows the records that they lack, so that no seat is filled twice, and a new sidecar where
 * theirs has died. Hold the fleet's lock.
 */
export async function adoptStrayWindows(seats: readonly Subject[]): Promise<void> {
  if ("problem" in findProgram("tmux", "/")) return;
  const { ok, text } = await tmux(
    null,
    ["display-message", "-p", "#{socket_path}"],
    ["list-panes", "-a", "-F", PANE_FORMAT],
  );
  const [socket = "", ...panes] = ok ? text.split("\n") : [];
  for (const line of panes) {
    const [, dead, id, pid, tag] = /^1 ([01]) (%\d+) (\d+) (.+)$/.exec(line) ?? [];
    const [name, dir] = asArray(tryParse(tag ?? "")).map(asString);
    const seat = seats.find((each) => each.name === name);
    if (!id || !seat || !dir || dirname(dir) !== runsFolder()) continue;
    if (fileInfo(recordPath(dir, "state"))) {
      // One seat's damaged record must not hold up the rest.
      if (dead === "0") await replaceSidecar(dir).catch(() => {});
      continue;
    }
    const agent = dead === "0" ? systemTable.get(Number(pid)) : null;
    if (!agent) {
      await tmux(socket, ["kill-pane", "-t", id]);
      continue;
    }
    // Opening a record that has only lost its state rebuilds that.
    using damaged = await InteractiveRecord.open(dir);
    if (damaged) continue;
    // The window's hooks already know this folder.
    const claim = await claimFolder(basename(dir));
    clearUnfinished(dir);
    using _record = createInteractive(
      claim,
      seat,
      { pid: agent.pid, started: agent.started },
      { socket, id },
      startSidecar(dir),
    );
  }
}

async function replaceSidecar(dir: string): Promise<void> {
  using record = await InteractiveRecord.open(dir);
  if (record && !record.ended) startSidecar(dir);
}
