import { DisplayReader } from "../activity/line-reader.ts";
import { readHeader } from "../record/header-file.ts";
import { isRecord, pathOf } from "../record/layout.ts";
import { loadState, readState } from "../record/read-state.ts";
import { rebuildState } from "../record/rebuild.ts";
import { Tail } from "../record/tail.ts";
import type { RunState } from "../state/run-state.ts";
import { quoted, UserError } from "../system/errors.ts";
import { inspect } from "../system/files.ts";
import { sleep } from "../system/time.ts";
import { LivePane } from "./live-pane.ts";

const POLL_MS = 50;
const STATE_PATIENCE_POLLS = 10;

/** Shows a record from the top and, while it is open, keeps up with it. Resolves to an exit status. */
export async function followRecord(dir: string): Promise<number> {
  const first = loadState(dir);
  const open = first.status !== "ended";
  const state = open ? (): RunState | null => readState(dir).state : undefined;
  const pane = new LivePane({ dir, projectDir: first.project.dir, state, hideEnd: true });
  pane.closeOnSignals();
  if (inspect(pathOf(dir, "header"))) await pane.showHeader(readHeader(dir));

  using display = new Tail(pathOf(dir, "display"));
  const reader = new DisplayReader();
  let sawEnd = !open;
  while (true) {
    const bytes = display.read();
    if (bytes) {
      const activities = reader.push(bytes);
      sawEnd ||= activities.some((each) => each.kind === "end" || (each.kind === "malformed" && each.tag === "end"));
      await pane.show(activities);
    } else if (sawEnd) break;
    else if (isRecord(dir)) await sleep(POLL_MS);
    else {
      await pane.close();
      throw new UserError(`the record ${quoted(dir)} is gone: it was deleted while the run was open.`, 1);
    }
  }
  await pane.show(reader.end());
  await pane.close(open ? await finalState(dir) : first);
  return 0;
}

/** The closing line is written a moment before the last state. */
async function finalState(dir: string): Promise<RunState> {
  for (let polls = 0; polls < STATE_PATIENCE_POLLS; polls++) {
    const { state } = readState(dir);
    if (state?.status === "ended") return state;
    await sleep(POLL_MS);
  }
  return rebuildState(dir);
}
