import { DisplayReader } from "../../model/activity/line-reader.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import type { RunMonitor } from "../../monitor/run-monitor.ts";
import { isAnswerable } from "../../actions/available-actions.ts";
import { answerCommand, attachCommand, openRequests } from "../../monitor/requests.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { rebuildState } from "../../store/record/rebuild.ts";
import { headerFromState } from "../../model/state/header.ts";
import type { RunState } from "../../model/state/run-state.ts";
import { isRecord } from "../../store/record/layout.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { sleep } from "../../base/os/time.ts";
import { LivePane } from "./live-pane.ts";
import { judgeHealth } from "../../model/health/judge.ts";
import { isQueued } from "../../model/queue.ts";

const READ_BYTES = 1024 * 1024;
/** The display is read this many times as often as health is judged. */
const READS_PER_POLL = 20;
const REMOTE_PAUSE_MS = 500;
/** Health that the lines themselves cannot show. */
const WORTH_A_NOTE = new Set(["stalled", "offline", "unknown"]);

/** Shows a record from the top and, while it is open, keeps up with it. Resolves to 1 after a crash, else 0. */
export async function followRun(run: RunMonitor): Promise<number> {
  const isLocal = run.machine.remote === null;
  const fullState = async (): Promise<RunState> => {
    const state = await run.state() ?? (isLocal ? rebuildState(run.dir) : null);
    if (!state) throw new UserError(entry.reason, 1);
    return state;
  };
  let entry = await run.look();
  const first = await fullState();
  const wasOver = first.status === "ended" || entry.health === "crashed";
  const pane = new LivePane({
    dir: run.dir,
    projectDir: isLocal ? first.project.dir : null,
    state: wasOver ? undefined : () => entry.state,
    hideEnd: true,
  });
  // A run that was over before it was shown is no news for the terminal.
  const reportHealth = (): void => wasOver ? undefined : pane.reportHealth(entry.health, entry.reason, entry.state);
  reportHealth();
  pane.closeOnSignals();
  try {
    if (await run.machine.read(run.dir, "header", 0, 0)) {
      await pane.showHeader(isLocal ? readHeader(run.dir) : headerFromState(first, run.dir));
    }
    const display = new DisplayFollower(run, pane);
    if (!wasOver && (WORTH_A_NOTE.has(entry.health) || isQueued(entry.state))) {
      await display.catchUp();
      if (!display.sawEnd) await noteHealth(pane, entry);
    }
    let lookedAt = performance.now();
    if (entry.health === "blocked" && await display.catchUp()) await showRequest(pane, entry);
    for (let over = wasOver; !(await display.catchUp() && over);) {
      // A record with no state of its own is over when its lines say so.
      over = display.sawEnd && !entry.state;
      if (!display.sawEnd && performance.now() - lookedAt < run.machine.pollMs) {
        await sleep(isLocal ? run.machine.pollMs / READS_PER_POLL : REMOTE_PAUSE_MS);
        continue;
      }
      const before = entry;
      entry = await run.look();
      lookedAt = performance.now();
      if (entry.health !== before.health || entry.state?.requests[0]?.id !== before.state?.requests[0]?.id) {
        reportHealth();
      }
      if (isNews(before, entry)) await noteHealth(pane, entry);
      if (entry.state?.requests[0]?.id !== before.state?.requests[0]?.id && await display.catchUp()) {
        await showRequest(pane, entry);
      }
      over ||= display.sawEnd || entry.health === "crashed" || entry.state?.status === "ended";
    }
    await display.finish();
    if (display.vanished || (isLocal && !isRecord(run.dir))) {
      throw new UserError(`the record ${quoted(run.dir)} was deleted while it was shown, so lines may be missing.`, 1);
    }
    const last = await fullState();
    // The closing line is written a moment before the last state.
    const state = display.sawEnd && last.status !== "ended" && isLocal ? rebuildState(run.dir) : last;
    const crashed = entry.health === "crashed" && state.status !== "ended";
    if (!wasOver && entry.open) {
      const { health, reason } = judgeHealth(
        { file: { state }, modified: Date.now(), heartbeat: null },
        Date.now(),
        false,
      );
      pane.reportHealth(state.status === "ended" ? health : "unknown", reason, state);
    }
    await pane.close(state, crashed ? entry.reason : undefined);
    return Number(crashed);
  } catch (error) {
    await pane.close();
    throw error;
  }
}

function isNews(before: RunEntry, now: RunEntry): boolean {
  if (isQueued(now.state)) return now.reason !== before.reason;
  return now.health !== before.health &&
    (WORTH_A_NOTE.has(now.health) || (WORTH_A_NOTE.has(before.health) && now.open));
}

async function noteHealth(pane: LivePane, { health, reason }: RunEntry): Promise<void> {
  await pane.showAsides([`${health}: ${reason}`]);
}

async function showRequest(pane: LivePane, entry: RunEntry): Promise<void> {
  const [request] = await openRequests(entry);
  if (!request) return;
  const command = isAnswerable(entry, request) ? answerCommand(entry, request) : attachCommand(entry);
  await pane.showRequest(request, command ?? "Answer it in the agent's own terminal.");
}

class DisplayFollower {
  sawEnd = false;
  /** Whether the file went away after a part of it was read. */
  vanished = false;
  readonly #run: RunMonitor;
  readonly #pane: LivePane;
  readonly #reader = new DisplayReader();
  #offset = 0;

  constructor(run: RunMonitor, pane: LivePane) {
    this.#run = run;
    this.#pane = pane;
  }

  /** Shows what has been added. Returns false when the machine did not answer. */
  async catchUp(): Promise<boolean> {
    while (true) {
      const part = await this.#run.machine.read(this.#run.dir, "display", this.#offset, READ_BYTES).catch(() =>
        undefined
      );
      if (part === undefined) return false;
      this.vanished = part === null && this.#offset > 0;
      if (part === null || part.bytes.length === 0) return true;
      this.#offset += part.bytes.length;
      const activities = this.#reader.push(part.bytes);
      this.sawEnd ||= activities.some((each) =>
        each.kind === "end" || (each.kind === "malformed" && each.tag === "end")
      );
      await this.#pane.show(activities);
      if (this.#offset >= part.size) return true;
    }
  }

  finish(): Promise<void> {
    return this.#pane.show(this.#reader.end());
  }
}
