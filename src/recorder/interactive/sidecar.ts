import { DEFAULT_STALL_MS, HEARTBEAT_MS } from "../../model/health/heartbeat.ts";
import { identifyProcess, isRunning } from "../../base/processes/lookup.ts";
import { ProcessTree } from "../../base/processes/process-tree.ts";
import { recordPath } from "../../store/record/layout.ts";
import { HeartbeatWriter } from "../heartbeat-writer.ts";
import { fileInfo } from "../../base/os/files.ts";
import { tryLock } from "../../base/os/lock.ts";
import { sleep } from "../../base/os/time.ts";
import { announce } from "./announce.ts";
import { settleSeat } from "./close-record.ts";
import type { SavedState } from "./saved-state.ts";
import { InteractiveRecord, readMemo } from "./record.ts";
import { readStatus, readTranscript, wasApproved } from "../../agents/claude/polled-events.ts";
import { Turns } from "../../agents/interactive-turns.ts";

/** Elsewhere each look at a process costs a `ps`. */
const LOOK_MS = Deno.build.os === "linux" ? 200 : 1000;

/**
 * Watches an interactive agent for what fires no hook, and beats its heartbeat. It stays for as long as a turn is
 * open, or for a seat until its process has gone.
 */
export async function runSidecar(dir: string): Promise<void> {
  let minder: Sidecar;
  {
    using record = await InteractiveRecord.open(dir);
    const post = record && tryLock(recordPath(dir, "minderLock"));
    if (!record || !post) return;
    minder = new Sidecar(dir, record.memo, post);
  }
  for (let memo; (memo = readMemo(dir)); await sleep(LOOK_MS)) {
    if (!isRunning(memo.agent)) return memo.pane ? await settleSeat(dir) : undefined;
    // A disk that is full now may not be later.
    if (!await minder.look(memo).catch(() => true)) return;
  }
}

class Sidecar {
  readonly #dir: string;
  readonly #post: Disposable;
  readonly #heart: HeartbeatWriter;
  readonly #tree: ProcessTree;
  readonly #self = identifyProcess(Deno.pid);
  #beatenAt = -Infinity;
  #seen = "";

  constructor(dir: string, { agent }: SavedState, post: Disposable) {
    this.#dir = dir;
    this.#post = post;
    this.#heart = new HeartbeatWriter(dir, DEFAULT_STALL_MS, null);
    this.#tree = new ProcessTree(agent, null);
  }

  /** Resolves to whether there is still something to mind. The record is taken only when there is news. */
  async look({ agent, speaker, conversation: { transcript, requests }, writtenMs }: SavedState): Promise<boolean> {
    const seen = `${writtenMs} ${transcript && fileInfo(transcript.path)?.size}`;
    const isDue = performance.now() - this.#beatenAt >= HEARTBEAT_MS;
    const approved = requests.filter((request) => wasApproved(request, (speaker ?? agent).pid)).map(({ id }) => id);
    if (seen !== this.#seen) this.#heart.noteOutput();
    else if (!isDue && approved.length === 0) return true;

    using record = await InteractiveRecord.open(this.#dir);
    if (!record || record.ended) return false;
    const { conversation: talk, pane } = record.memo;
    const turns = new Turns(talk);
    turns.release(({ id }) => approved.includes(id), "allow");
    if (!talk.resting) readTranscript(turns);
    if (!talk.resting) readStatus(turns, (speaker ?? agent).pid, record.memo.writtenMs);
    if (record.state.status === "starting" && this.#heart.last) turns.out.note("the agent is running in its window");
    const told = turns.take();
    if (told.length > 0) record.write(told);
    else if (seen !== this.#seen) record.saveMemo();
    this.#seen = seen;
    if (isDue) this.#beat(record.memo);
    await announce(record, isDue ? this.#heart.last : null);
    if (pane || !talk.resting) return true;
    // While the record is still held, so that the next hook finds the post vacant.
    this.#post[Symbol.dispose]();
    return false;
  }

  #beat({ agent, speaker, pane }: SavedState): void {
    this.#beatenAt = performance.now();
    const hooks_lost = speaker !== null && !isRunning(speaker);
    this.#heart.standIn = { seat: pane !== null, minder: pane && this.#self, hooks_lost };
    this.#heart.beat({ id: agent, token: null, tree: this.#tree });
  }
}
