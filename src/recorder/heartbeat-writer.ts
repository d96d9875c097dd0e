import { DEFAULT_STALL_MS, type Heartbeat, HEARTBEAT_MS, HEARTBEAT_SCHEMA } from "../model/health/heartbeat.ts";
import { ActivityGauge } from "../base/processes/activity-gauge.ts";
import { identifyProcess } from "../base/processes/lookup.ts";
import { hostIdentity } from "../base/processes/host-identity.ts";
import { type ProcessInfo, systemTable } from "../base/processes/process-table.ts";
import type { ProcessId, ProcessTree } from "../base/processes/process-tree.ts";
import { removeHeartbeat } from "../store/record/status-files.ts";
import { recordPath } from "../store/record/layout.ts";
import { ReplacedFile } from "../store/record/replaced-file.ts";

const MIN_BEAT_MS = 250;
const MAX_STRAYS = 32;
/** A tree that looks quiet is searched for lost members this often. */
const SEARCH_EVERY_BEATS = 15;

interface Worker {
  id: ProcessId;
  token: string | null;
  tree: ProcessTree;
}

/** Keeps a run's heartbeat: proof that the recorder lives, and what it sees of the worker. */
export class HeartbeatWriter {
  last: Heartbeat | null = null;
  /** Set where the worker is an interactive agent, whose own process the heartbeat then names. */
  standIn: Heartbeat["stand_in"];
  /** The inode of the lock that this process holds in the record, if it holds one. */
  lock: string | undefined;
  /** Set by the queue's server, which has no worker. */
  holds: Heartbeat["holds"];
  /** Whether what a member of the tree does counts as work. */
  isWorker: (member: ProcessInfo) => boolean = () => true;
  /** Asked at every beat why the rest of the record cannot be written, if it cannot. */
  findObstacle: () => string | null = () => null;
  readonly #dir: string;
  readonly #file: ReplacedFile;
  readonly #stallAfterMs: number;
  readonly #beatMs: number;
  readonly #gauge: ActivityGauge;
  readonly #self = identifyProcess(Deno.pid);
  #timer: ReturnType<typeof setInterval> | undefined;
  #beats = 0;
  #lastTick = performance.now();
  /** Time since the start, less any that was spent asleep or suspended. */
  #awakeMs = 0;
  #outputAt = 0;
  #busyAt = 0;
  #printed = false;
  /** By pid and start time, whether each member is the agent's own: one that appeared while no call was open. */
  #isAgents = new Map<string, boolean>();
  #callIsOpen = false;
  #calledSinceLook = false;

  constructor(dir: string, stallAfterMs: number = DEFAULT_STALL_MS, idleTimeoutMs?: number) {
    const soonestMs = Math.min(stallAfterMs, idleTimeoutMs ?? Infinity);
    this.#dir = dir;
    this.#file = new ReplacedFile(recordPath(dir, "heartbeat"));
    this.#stallAfterMs = stallAfterMs;
    this.#beatMs = Math.max(MIN_BEAT_MS, Math.min(HEARTBEAT_MS, soonestMs / 4));
    this.#gauge = new ActivityGauge(soonestMs);
  }

  /** How long the worker has neither printed nor worked, as of the last beat. */
  get quietMs(): number {
    return this.#awakeMs - Math.max(this.#outputAt, this.#busyAt);
  }

  start(worker: () => Worker | null, afterBeat: () => void): void {
    this.beat(worker());
    this.#timer = setInterval(() => {
      this.beat(worker());
      afterBeat();
    }, this.#beatMs);
  }

  /** The worker printed something, or was answered: either way its silence starts afresh. */
  noteOutput(): void {
    this.#printed = true;
  }

  /** Says whether the agent has a tool call open. While it has, its own processes are only waiting. */
  noteCall(isOpen: boolean): void {
    this.#callIsOpen = isOpen;
    this.#calledSinceLook ||= isOpen;
  }

  /** Notes which processes are the agent's own. Every beat does, but an agent can start and call a tool between two. */
  noteMembers(members: readonly ProcessId[]): void {
    this.#isAgents = new Map(
      members.map(keyFor).map((key) => [key, this.#isAgents.get(key) ?? !this.#calledSinceLook]),
    );
    this.#calledSinceLook = this.#callIsOpen;
  }

  beat(worker: Worker | null): void {
    const tick = performance.now();
    this.#awakeMs += Math.min(tick - this.#lastTick, 1.5 * this.#beatMs);
    this.#lastTick = tick;
    if (this.#printed) this.#outputAt = this.#awakeMs;
    this.#printed = false;
    const members = worker ? this.#membersOf(worker) : [];
    this.noteMembers(members);
    const usage = members.filter(this.isWorker).map((member) => ({
      ...member,
      ioBytes: systemTable.ioBytes(member.pid),
      waits: this.#callIsOpen && this.#isAgents.get(keyFor(member)),
    }));
    if (this.#gauge.isBusy(usage, this.#awakeMs)) this.#busyAt = this.#awakeMs;
    const secondsSince = (at: number): number => Math.floor((this.#awakeMs - at) / 100) / 10;
    this.last = {
      schema: HEARTBEAT_SCHEMA,
      ...this.standIn && worker ? { ...worker.id, stand_in: this.standIn } : this.#self,
      ...hostIdentity(),
      beat: this.#beats++,
      at_ms: Date.now(),
      lock: this.lock,
      holds: this.holds,
      stall_after_s: this.#stallAfterMs / 1000,
      worker: worker && { ...worker.id, token: worker.token },
      strays: members.filter(({ group }) => group !== worker?.id.pid).slice(0, MAX_STRAYS)
        .map(({ pid, started }) => ({ pid, started })),
      processes: members.length,
      cpu_ms: this.#gauge.totals.cpuMs,
      io_bytes: this.#gauge.totals.ioBytes,
      silent_s: secondsSince(this.#outputAt),
      inactive_s: secondsSince(this.#busyAt),
      obstacle: this.findObstacle() ?? undefined,
    };
    if (this.#file.replace(`${JSON.stringify(this.last)}\n`)) return;
    this.last.obstacle ??= this.#file.obstacle!;
    // If this fails too, readers will see that the heartbeat has stopped.
    this.#file.overwrite(`${JSON.stringify(this.last)}\n`);
  }

  /** With no final state on disk the heartbeat stays, so that readers say `crashed` and not `working`. */
  stop(stateWasSaved: boolean): void {
    clearInterval(this.#timer);
    this.#file.close();
    if (stateWasSaved) removeHeartbeat(this.#dir);
  }

  #membersOf({ tree }: Worker): ProcessInfo[] {
    const nearlyStalled = this.quietMs >= this.#stallAfterMs / 2 && this.quietMs < this.#stallAfterMs;
    const regularSearchIsTooLate = this.#stallAfterMs / 2 <= SEARCH_EVERY_BEATS * this.#beatMs;
    const isDue = this.#beats % SEARCH_EVERY_BEATS === 0 || (nearlyStalled && regularSearchIsTooLate);
    try {
      return isDue && this.quietMs > 0 ? tree.search() : tree.sample();
    } catch {
      return [];
    }
  }
}

function keyFor({ pid, started }: ProcessId): string {
  return `${pid} ${started}`;
}
