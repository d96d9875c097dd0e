import { stayAwake } from "../../base/system/stay-awake.ts";
import { system } from "../../base/system/current.ts";
import { InteractiveRecord } from "./record.ts";
import { tryLock } from "../../base/os/lock.ts";
import { recordPath } from "../../store/record/layout.ts";
import { readSavedState, type SavedState } from "./saved-state.ts";
import { sleep } from "../../base/os/time.ts";
import { commandLine, identifyProcess, isRunning } from "../../base/processes/lookup.ts";
import { type Steered, Steering } from "./steering.ts";
import type { AgentView, InteractiveAdapter } from "../../agents/interactive/adapter.ts";
import type { Header } from "../../model/state/header.ts";
import { HeartbeatWriter } from "../heartbeat-writer.ts";
import { ProcessTree } from "../../base/processes/process-tree.ts";
import { SeatTerminal } from "./seat-terminal.ts";
import { describeStandIn, loadAdapter, viewAgent } from "./agent-view.ts";
import { UserError } from "../../base/os/errors.ts";
import type { JsonObject } from "../../base/json/narrow.ts";
import { announce } from "./announce.ts";
import { settleSeat } from "./close-record.ts";
import { followScreen, needsScreen } from "./screen-alarm.ts";
import { Turns } from "../../agents/interactive/turns.ts";
import { HEARTBEAT_MS } from "../../model/health/heartbeat.ts";
import { remark } from "../../model/activity/facts.ts";
import { nextPrompt } from "../../store/record/inbox.ts";
import { followProgramStatus } from "../../agents/interactive/program-status.ts";
import { followTask } from "./awaited-task.ts";
import { StartWatch } from "./start-watch.ts";
import { readMissed } from "./missed-events.ts";

/** Elsewhere each look at a process costs a `ps`. */
const LOOK_MS = system.looksAreCheap ? 200 : 1000;

/**
 * Watches an interactive agent for what fires no hook, beats its heartbeat and passes on answers and prompts. It stays
 * for as long as there is something to watch, and for a seat until its process has gone.
 */
export async function runSidecar(dir: string): Promise<void> {
  let sidecar: Sidecar;
  {
    using record = await InteractiveRecord.open(dir);
    const lock = record && tryLock(recordPath(dir, "sidecarLock"));
    if (!record || !lock) return;
    sidecar = new Sidecar(record, lock);
  }
  // A fault in an adapter's connection must not leave the agent unwatched.
  for (const name of ["error", "unhandledrejection"]) addEventListener(name, (event) => event.preventDefault());
  for (let saved; (saved = readSavedState(dir)); await sleep(LOOK_MS)) {
    if (!isRunning(saved.agent)) return saved.pane ? await sidecar.close() : undefined;
    stayAwake(!saved.conversation.resting);
    // A disk that is full now may not be later.
    if (!await sidecar.step(saved).catch(() => true)) return;
  }
}

class Sidecar implements Steered {
  readonly dir: string;
  agent: AgentView;
  readonly #lock: Disposable;
  readonly #header: Header;
  readonly #heartbeat: HeartbeatWriter;
  readonly #tree: ProcessTree;
  readonly #terminal: SeatTerminal | null;
  readonly #start: StartWatch;
  readonly #steering = new Steering(this);
  readonly #self = identifyProcess(Deno.pid);
  #adapter: InteractiveAdapter | null = null;
  #beatenAt = -Infinity;
  #news = "";
  /** Looks and events take their turns, so that they are recorded in order. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor({ dir, saved, writer }: InteractiveRecord, lock: Disposable) {
    this.dir = dir;
    this.#lock = lock;
    this.#header = writer.header;
    this.#heartbeat = new HeartbeatWriter(dir, writer.header.spec?.stallAfterMs);
    this.#tree = new ProcessTree(saved.agent, null);
    this.#start = new StartWatch(saved.startedMs);
    this.#terminal = saved.pane && new SeatTerminal(dir, saved.pane);
    this.agent = viewAgent(writer.header, saved, this.#terminal?.announcements);
    // A spinner's CPU is not work: only what the agent's tools do is.
    this.#heartbeat.isWorker = ({ pid }) =>
      pid !== saved.agent.pid && pid !== this.agent.pid && !this.#adapter?.isProgram(commandLine(pid));
  }

  /** Resolves to whether there is still something to watch. */
  async step(seen: SavedState): Promise<boolean> {
    if (!this.#adapter && (this.#adapter = await loadAdapter(seen))) {
      this.#adapter.connect?.(this.#steering.link(() => "nothing was asked of it."));
    }
    if (this.#adapter) this.#steering.check(seen, this.#adapter);
    await this.#terminal?.restoreSize();
    return await this.#inTurn(() => this.#look(false));
  }

  async refresh(): Promise<SavedState> {
    await this.#inTurn(() => this.#look(true));
    const saved = readSavedState(this.dir);
    if (!saved) throw new UserError("its record has gone.", 1);
    return saved;
  }

  emit(event: JsonObject): Promise<void> {
    return this.#inTurn(async () => {
      using record = await InteractiveRecord.open(this.dir);
      if (!record || record.ended || !this.#adapter) return;
      record.recordEvent(event, JSON.stringify(event), this.#adapter, this.agent);
      await announce(record, null);
    });
  }

  /** Ends a seat's record, after a last look at what its agent wrote as it left. */
  async close(): Promise<void> {
    await this.refresh().catch(() => {});
    await settleSeat(this.dir);
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** The record is taken only when there is news, which a trial on a copy shows. */
  async #look(fresh: boolean): Promise<boolean> {
    const seen = readSavedState(this.dir);
    if (!seen) return false;
    const wantsScreen = needsScreen(seen.conversation, this.#adapter);
    const before = JSON.stringify(seen.conversation);
    this.#poll(new Turns("", seen.conversation), seen);
    // A change must not be believed on the strength of an older screen.
    const isChanging = JSON.stringify(seen.conversation) !== before;
    const screen = wantsScreen ? await this.#terminal?.screen(fresh || isChanging) ?? null : null;
    this.#checkScreen(new Turns("", seen.conversation), screen);
    const news = JSON.stringify([seen.writtenMs, seen.conversation]);
    const isDue = performance.now() - this.#beatenAt >= HEARTBEAT_MS;
    if (news !== this.#news) this.#heartbeat.noteOutput();
    else if (!isDue) return true;

    using record = await InteractiveRecord.open(this.dir);
    if (!record || record.ended) return false;
    const { saved } = record;
    record.update((turns) => this.#poll(turns, saved), this.#adapter);
    record.update((turns) => this.#checkScreen(turns, screen), null);
    if (record.state.status === "starting" && this.#heartbeat.last) {
      record.writer.write([remark("note", "the agent is running in its window")]);
    }
    this.#news = news;
    if (isDue && isRunning(saved.agent)) this.#beat(saved);
    // That the agent is at rest is told with a beat, and a sidecar that leaves has no later one.
    await announce(record, isDue || !record.needsSidecar(this.#adapter) ? this.#heartbeat.last : null);
    if (record.needsSidecar(this.#adapter) || this.#steering.isBusy || nextPrompt(this.dir)) return true;
    // Release this before the record's lock, or the next hook would not start a new sidecar.
    this.#lock[Symbol.dispose]();
    return false;
  }

  #poll(turns: Turns, saved: SavedState): void {
    this.agent = viewAgent(this.#header, saved, this.#terminal?.announcements);
    if (this.#adapter) this.#adapter.poll?.(turns, this.agent);
    else followProgramStatus(turns, this.agent.terminal?.status ?? null);
    if (!this.#steering.isBusy) followTask(turns);
  }

  #checkScreen(turns: Turns, screen: string | null): void {
    if (screen !== null) followScreen(turns, screen, this.#adapter, this.#start.seemsHeld(screen, Date.now()));
  }

  #beat(saved: SavedState): void {
    this.#beatenAt = performance.now();
    if (this.#adapter && ["none", "screen"].includes(saved.conversation.source)) {
      this.#start.noteCpu(this.#tree.search().reduce((sum, { cpuMs }) => sum + cpuMs, 0), Date.now());
    }
    // Without hooks, nothing else would bring its state up to date.
    const polled = saved.speaker === null || undefined;
    this.#heartbeat.standIn = { ...describeStandIn(saved, this.#self), polled, missed: readMissed(this.dir) };
    this.#heartbeat.beat({ id: saved.agent, token: null, tree: this.#tree });
  }
}
