import { saveSeatEnding } from "../../store/seat-endings.ts";
import { deletedSeatRuns, seatsToRead } from "./seat-runs.ts";
import type { RosterEntry, Seat } from "../../store/config/roster-file.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import type { Seats } from "../../monitor/machine.ts";
import { localRuns, someLocalRuns } from "../../monitor/board-monitor.ts";
import { AlarmAnnouncer } from "../announce-alarms.ts";
import { Notifier } from "../../recorder/notify/notifier.ts";
import { errorMessage, UserError } from "../../base/os/errors.ts";
import { interactiveCommand } from "./seat-launch.ts";
import { reportSeat, type SeatReport, whyMissing } from "./seat-report.ts";
import { byName, decideRestart, ranToItsEnd } from "./restart-policy.ts";
import { holdSeat, isFleetLocked, isSeatHeld, lockFleet, releaseSeat } from "../../store/fleet-files.ts";
import { sleep } from "../../base/os/time.ts";
import { systemTable } from "../../base/processes/process-table.ts";
import { fresh, planResume, type StartPlan } from "./plan-start.ts";
import type { Step } from "./relay.ts";
import { fillSeat, stopSeatRuns } from "./fill-seat.ts";
import { buildName } from "../../base/os/self.ts";
import { isInteractive } from "../../model/state/run-state.ts";

/** Thirty agents that all start in the same second would starve each other. */
const STARTS_AT_ONCE = 4;
const SETTLE_PATIENCE_MS = 5000;
const SETTLE_POLL_MS = 200;
const NOT_ASKED = "no resume was asked for";

type Unnamed<Each> = Each extends Step ? Omit<Each, "name"> : never;
type Change = Unnamed<Step>;

export interface UpOptions {
  dryRun?: boolean;
  /** The timer's call, which leaves alone the seats that a person has stopped. */
  tick?: boolean;
  /** Takes up each seat's last conversation, whatever the roster says. */
  resume?: boolean;
}

export interface RestartOptions extends Omit<UpOptions, "tick"> {
  /** Only the live seats that another version or build started. */
  outdated?: boolean;
  /** Only the live seats that are between turns. The rest are told as `not-idle`. */
  whenIdle?: boolean;
}

/** The seats of this computer. Whatever changes them holds one lock, so any number of commands may run at once. */
export class Fleet {
  readonly #entries: readonly RosterEntry[];
  readonly #tell: (step: Step) => Promise<void>;

  constructor(entries: readonly RosterEntry[], tell: (step: Step) => Promise<void>) {
    this.#entries = entries;
    this.#tell = tell;
  }

  async status(): Promise<SeatReport[]> {
    const busy = isFleetLocked();
    const all = await settledRuns(this.#entries, localRuns);
    const runs = byName([...all, ...await deletedSeatRuns(all)]);
    return this.#entries.map((entry) => reportSeat(entry, runs.get(entry.name) ?? [], Date.now(), busy));
  }

  /** Starts what is missing, and nothing else. Resolves to whether all went well. */
  async up({ dryRun, tick, resume }: UpOptions): Promise<boolean> {
    using _lock = dryRun ? null : await this.#lockAndAdopt();
    const notifier = new Notifier();
    // Runs that have no seat matter only for telling of a crash, and for who else is in a conversation.
    const needsOthers = notifier.isOn || resume || this.#entries.some(({ seat }) => seat?.resume);
    const seats = (): Promise<Seats> => Promise.resolve(seatsToRead(this.#entries));
    const all = await settledRuns(
      this.#entries,
      () => someLocalRuns({ seats, check: needsOthers ? "every" : "identity" }),
    );
    // First, because a crash stops being news once a new run has taken its name.
    if (!dryRun) await new AlarmAnnouncer(notifier).announceCrashes(all);
    const runs = byName([...all, ...await deletedSeatRuns(all)]);
    const ok = await this.#forEachSeat(STARTS_AT_ONCE, async (entry) => {
      const { name, seat } = entry;
      if (!seat) throw new UserError(entry.problem);
      const seatState = decideRestart(seat.restart, runs.get(name) ?? [], Date.now());
      const wasHeld = isSeatHeld(name, seatState.run?.snapshot?.dir);
      if (!tick && !dryRun) releaseSeat(name);
      // An older release saved no ending, and `send` may have finished what the seat's own run did not.
      if (!dryRun && (seatState.kind === "finished" || seatState.kind === "failed")) {
        saveSeatEnding(name, seatState.run.snapshot!.dir);
      }
      if (seatState.kind === "backing-off") {
        return { kind: "backing-off", reason: whyMissing(seatState, Date.now()) };
      }
      if (seatState.kind !== "missing") return tick ? null : { kind: "left-alone", status: seatState.kind };
      if (tick && wasHeld) return null;
      const plan = await planUp(seat, seatState.run, all, { resume, wasHeld });
      return dryRun ? { kind: "would-start", plan } : await start(seat, runs.get(name) ?? [], plan);
    });
    await notifier.settle();
    return ok;
  }

  async down(): Promise<boolean> {
    using _lock = await this.#lockAndAdopt();
    const runs = byName(await localRuns());
    // A seat that has become invalid may still be running.
    return await this.#forEachSeat(Infinity, async ({ name }) => {
      if (!name.startsWith("#")) holdSeat(name);
      return { kind: await stopSeatRuns(runs.get(name) ?? []) ? "stopped" : "not-running" };
    });
  }

  /**
   * Starts afresh unless `resume` is given, whatever the roster says: it is the way out of a lost conversation. Only with
   * `outdated` or `whenIdle` does the roster's "resume" count.
   */
  async restart({ dryRun, resume, outdated, whenIdle }: RestartOptions = {}): Promise<boolean> {
    using _lock = dryRun ? null : await this.#lockAndAdopt();
    const all = await localRuns();
    const runs = byName(all);
    const deleted = byName(resume ? await deletedSeatRuns(all) : []);
    return await this.#forEachSeat(STARTS_AT_ONCE * 4, async (entry) => {
      const { name, seat } = entry;
      if (!seat) throw new UserError(entry.problem);
      const own = runs.get(name) ?? [];
      const { run: last } = decideRestart("always", [...own, ...deleted.get(name) ?? []], Date.now());
      const isRolling = outdated || whenIdle;
      const spared = isRolling ? whySpared(last, { outdated, whenIdle }) : null;
      if (spared) return spared;
      const plan = resume || (isRolling && seat.resume)
        ? await planResume(seat, last, all)
        : fresh("it was restarted without --resume");
      if (dryRun) return { kind: own.some(({ open }) => open) ? "would-restart" : "would-start", plan };
      const reason = whenIdle ? await (await import("./stop-if-idle.ts")).stopIfIdle(last!) : null;
      if (reason) return { kind: "not-idle", reason };
      releaseSeat(name);
      return await start(seat, own, plan);
    });
  }

  /** Takes the lock, and sees to it that every seat with a window also has a record. */
  async #lockAndAdopt(): Promise<Disposable> {
    const held = await lockFleet();
    const seats = this.#entries.flatMap(({ seat }) =>
      seat?.interactive ? { ...seat, command: interactiveCommand(seat) } : []
    );
    if (seats.length > 0) await (await import("../../recorder/interactive/adopt-windows.ts")).adoptStrayWindows(seats);
    return held;
  }

  /** One seat's failure is told and does not stop the others. `act` resolves to what it did, or null to say nothing. */
  async #forEachSeat(atOnce: number, act: (entry: RosterEntry) => Promise<Change | null>): Promise<boolean> {
    const queue = [...this.#entries];
    let allOk = true;
    const work = async (): Promise<void> => {
      for (let entry; (entry = queue.shift());) {
        const change = await act(entry).catch((error): Change => ({ kind: "failed", message: errorMessage(error) }));
        allOk &&= change?.kind !== "failed";
        if (change) await this.#tell({ name: entry.name, ...change });
      }
    };
    await Promise.all(Array.from({ length: Math.min(atOnce, queue.length) }, work));
    return allOk;
  }
}

/** Why a rolling restart passes over the seat whose run this is; null when it need not. */
function whySpared(run: RunEntry | null, { outdated, whenIdle }: RestartOptions): Change | null {
  const leave = (status: string): Change => ({ kind: "left-alone", status });
  const unknown: Change = { kind: "failed", message: `its health is unknown, so it was not restarted. ${run?.reason}` };
  if (run && !run.state) return unknown;
  if (!run?.open) return leave("not running");
  if (outdated && run.state!.written_by === buildName()) return leave("up to date");
  if (run.health === "unknown") return unknown;
  if (!whenIdle) return null;
  if (!isInteractive(run.state)) return leave("headless, so its whole run is one turn");
  return run.health === "idle" ? null : { kind: "not-idle", reason: `it is ${run.health}` };
}

/** Plans the start of a seat that is missing. Only the flag, not the roster's key, brings back what a person stopped. */
async function planUp(
  seat: Seat,
  last: RunEntry | null,
  all: readonly RunEntry[],
  { resume, wasHeld }: { resume?: boolean; wasHeld: boolean },
): Promise<StartPlan> {
  if (!resume && !seat.resume) return fresh(NOT_ASKED);
  if (wasHeld && !resume) return fresh("it was stopped by a person");
  if (last && ranToItsEnd(last)) return fresh("its last run came to its own end");
  return await planResume(seat, last, all);
}

async function start(seat: Seat, runs: readonly RunEntry[], plan: StartPlan): Promise<Change> {
  return { kind: "started", id: await fillSeat(seat, runs, plan), interactive: seat.interactive, plan };
}

/** Lists this computer's runs. A seat whose agent has just died is neither live nor over, and is waited for. */
async function settledRuns(seats: readonly RosterEntry[], list: () => Promise<RunEntry[]>): Promise<RunEntry[]> {
  for (const giveUpAt = performance.now() + SETTLE_PATIENCE_MS;; await sleep(SETTLE_POLL_MS)) {
    const runs = await list();
    const isSettled = !runs.some((run) => seats.some(({ name }) => name === run.name) && isEnding(run));
    if (isSettled || performance.now() > giveUpAt) return runs;
  }
}

function isEnding({ open, snapshot }: RunEntry): boolean {
  const worker = open && snapshot?.heartbeat?.recorder === "alive" ? snapshot.heartbeat.beat.worker : null;
  return worker !== null && systemTable.get(worker.pid)?.started !== worker.started;
}
