import { HEARTBEAT_MS } from "../../model/health/heartbeat.ts";
import { identifyProcess, isRunning, isSameProcess } from "../../base/processes/lookup.ts";
import { ProcessTree } from "../../base/processes/process-tree.ts";
import { recordPath } from "../../store/record/layout.ts";
import { HeartbeatWriter } from "../heartbeat-writer.ts";
import { tryLock } from "../../base/os/lock.ts";
import { sleep } from "../../base/os/time.ts";
import { announce } from "./announce.ts";
import { settleSeat } from "./close-record.ts";
import { readSavedState, type SavedState } from "./saved-state.ts";
import { InteractiveRecord } from "./record.ts";
import { Turns } from "../../agents/interactive/turns.ts";
import { DEFAULT_HOOK_AGENT, findAgent } from "../../agents/registry.ts";
import { systemTable } from "../../base/processes/process-table.ts";
import { readMissed } from "./missed-events.ts";

/** Elsewhere each look at a process costs a `ps`. */
const LOOK_MS = Deno.build.os === "linux" ? 200 : 1000;

/**
 * Watches an interactive agent for what fires no hook, and beats its heartbeat. It stays for as long as a turn is
 * open, or for a seat until its process has gone.
 */
export async function runSidecar(dir: string): Promise<void> {
  let sidecar: Sidecar;
  {
    using record = await InteractiveRecord.open(dir);
    const lock = record && tryLock(recordPath(dir, "sidecarLock"));
    if (!record || !lock) return;
    sidecar = new Sidecar(dir, record.saved, lock);
  }
  for (let saved; (saved = readSavedState(dir)); await sleep(LOOK_MS)) {
    if (!isRunning(saved.agent)) return saved.pane ? await settleSeat(dir) : undefined;
    // A disk that is full now may not be later.
    if (!await sidecar.look(saved).catch(() => true)) return;
  }
}

class Sidecar {
  readonly #dir: string;
  readonly #lock: Disposable;
  readonly #heartbeat: HeartbeatWriter;
  readonly #tree: ProcessTree;
  readonly #self = identifyProcess(Deno.pid);
  #beatenAt = -Infinity;
  #news = "";

  constructor(dir: string, { agent }: SavedState, lock: Disposable) {
    this.#dir = dir;
    this.#lock = lock;
    this.#heartbeat = new HeartbeatWriter(dir);
    this.#tree = new ProcessTree(agent, null);
  }

  /** Resolves to whether there is still something to watch. The record is taken only when there is news. */
  async look(seen: SavedState): Promise<boolean> {
    const agent = findAgent(seen.adapter ?? DEFAULT_HOOK_AGENT.name);
    const adapter = seen.speaker && await agent?.interactive?.adapter?.();
    const poll = (turns: Turns, { speaker, writtenMs }: SavedState): void =>
      adapter?.poll(turns, speaker!.pid, writtenMs);
    poll(new Turns("", seen.conversation), seen);
    const news = JSON.stringify([seen.writtenMs, seen.conversation]);
    const isDue = performance.now() - this.#beatenAt >= HEARTBEAT_MS;
    if (news !== this.#news) this.#heartbeat.noteOutput();
    else if (!isDue) return true;
    using record = await InteractiveRecord.open(this.#dir);
    if (!record || record.ended) return false;
    const { saved } = record;
    record.update(agent?.name ?? "", (turns) => {
      poll(turns, saved);
      if (record.state.status === "starting" && this.#heartbeat.last) {
        turns.out.note("the agent is running in its window");
      }
    });
    this.#news = news;
    if (isDue) this.#beat(saved);
    await announce(record, isDue ? this.#heartbeat.last : null);
    if (record.needsSidecar(adapter)) return true;
    // Release this before the record's lock, or the next hook would not start a new sidecar.
    this.#lock[Symbol.dispose]();
    return false;
  }

  #beat({ agent, speaker, pane }: SavedState): void {
    this.#beatenAt = performance.now();
    const found = speaker && systemTable.get(speaker.pid);
    const hooks_lost = speaker !== null && !isSameProcess(speaker, found);
    const [suspended, missed] = [found?.suspended || undefined, readMissed(this.#dir)];
    this.#heartbeat.standIn = { seat: pane !== null, minder: pane && this.#self, hooks_lost, suspended, missed };
    this.#heartbeat.beat({ id: agent, token: null, tree: this.#tree });
  }
}
