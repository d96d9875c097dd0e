import { saveSeatEnding } from "../../store/seat-endings.ts";
import { deletedSeatRuns } from "./seat-runs.ts";
import type { RosterEntry, Seat } from "../../store/config/roster-file.ts";
import { abandonedTree, stopLeftovers, stopRun } from "../control/stop.ts";
import { saveSeatWorker, seatWorkerFolder } from "../../store/seat-workers.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { localRuns } from "../../monitor/board-monitor.ts";
import { CrashAnnouncer } from "../notify-crashes.ts";
import { Notifier } from "../../recorder/notify/notifier.ts";
import { startDetached } from "../../recorder/headless/detach.ts";
import { errorMessage, UserError } from "../../base/os/errors.ts";
import { interactiveCommand, seatRunSpec } from "./seat-launch.ts";
import { reportSeat, type SeatReport, whyMissing } from "./seat-report.ts";
import { byName, decideRestart, type SeatState } from "./restart-policy.ts";
import { holdSeat, isFleetLocked, isSeatHeld, lockFleet, releaseSeat } from "../../store/fleet-files.ts";
import { sleep } from "../../base/os/time.ts";
import { systemTable } from "../../base/processes/process-table.ts";

/** Thirty agents that all start in the same second would starve each other. */
const STARTS_AT_ONCE = 4;
const SETTLE_PATIENCE_MS = 5000;
const SETTLE_POLL_MS = 200;

/** What was done about one seat. */
export type Step = { name: string } & Change;

type Change =
  | { kind: "started"; id: string; interactive: boolean }
  | { kind: "would-start" | "would-restart" | "stopped" | "not-running" }
  | { kind: "left-alone"; status: SeatState["kind"] }
  | { kind: "backing-off"; untilMs: number; failures: number; reason: string }
  | { kind: "failed"; message: string };

export interface UpOptions {
  dryRun?: boolean;
  /** The timer's call, which leaves alone the seats that a person has stopped. */
  tick?: boolean;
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
    const all = await settledRuns(this.#entries);
    const runs = byName([...all, ...await deletedSeatRuns(all)]);
    return this.#entries.map((entry) => reportSeat(entry, runs.get(entry.name) ?? [], Date.now(), busy));
  }

  /** Starts what is missing, and nothing else. Resolves to whether all went well. */
  async up({ dryRun, tick }: UpOptions): Promise<boolean> {
    using _lock = dryRun ? null : await this.#lockAndAdopt();
    const all = await settledRuns(this.#entries);
    const notifier = new Notifier();
    // First, because a crash stops being news once a new run has taken its name.
    if (!dryRun) await new CrashAnnouncer(notifier).announce(all);
    const runs = byName([...all, ...await deletedSeatRuns(all)]);
    const ok = await this.#forEachSeat(STARTS_AT_ONCE, async (entry) => {
      const { name, seat } = entry;
      if (!seat) throw new UserError(entry.problem);
      const seatState = decideRestart(seat.restart, runs.get(name) ?? [], Date.now());
      if (!tick && !dryRun) releaseSeat(name);
      // An older release saved no ending, and `send` may have finished what the seat's own run did not.
      if (!dryRun && (seatState.kind === "finished" || seatState.kind === "failed")) {
        saveSeatEnding(name, seatState.run.snapshot!.dir);
      }
      if (seatState.kind === "backing-off") {
        const { kind, untilMs, failures } = seatState;
        return { kind, untilMs, failures, reason: whyMissing(seatState, Date.now()) };
      }
      if (seatState.kind !== "missing") return tick ? null : { kind: "left-alone", status: seatState.kind };
      if (tick && isSeatHeld(name, seatState.run?.snapshot?.dir)) return null;
      return dryRun ? { kind: "would-start" } : await startAfresh(seat, runs.get(name) ?? []);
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

  async restart({ dryRun }: Pick<UpOptions, "dryRun"> = {}): Promise<boolean> {
    using _lock = dryRun ? null : await this.#lockAndAdopt();
    const runs = byName(await localRuns());
    return await this.#forEachSeat(STARTS_AT_ONCE * 4, async (entry) => {
      if (!entry.seat) throw new UserError(entry.problem);
      if (dryRun) return { kind: runs.get(entry.name)?.some(({ open }) => open) ? "would-restart" : "would-start" };
      releaseSeat(entry.name);
      return await startAfresh(entry.seat, runs.get(entry.name) ?? []);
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

/** Stops a seat's open runs and what its latest crash left behind. Throws unless all of it is gone. */
async function stopSeatRuns(runs: readonly RunEntry[]): Promise<boolean> {
  const open = runs.filter((run) => run.open);
  const crashed = runs.filter(({ health }) => health === "crashed").sort((a, b) => (b.changed ?? 0) - (a.changed ?? 0));
  for (const run of [...open, ...crashed.slice(0, 1)]) await stopRun(run);
  return open.length > 0;
}

async function startAfresh(seat: Seat, runs: readonly RunEntry[]): Promise<Change> {
  // A worker can outlive its recorder, and the seat would then be filled twice.
  await stopSeatRuns(runs);
  const { interactive } = seat;
  if (!interactive) {
    const lastWorker = seatWorkerFolder(seat.name);
    if (abandonedTree(lastWorker)) await stopLeftovers(lastWorker, "crashed");
    const { id, dir } = await startDetached(seatRunSpec(seat));
    saveSeatWorker(seat.name, dir);
    return { kind: "started", id, interactive };
  }
  const { startInteractive } = await import("../../recorder/interactive/start-seat.ts");
  const last = runs.toSorted((a, b) => (b.changed ?? 0) - (a.changed ?? 0))[0];
  const resume = seat.resume && last?.health === "crashed" ? last.state?.session ?? undefined : undefined;
  const command = interactiveCommand(resume ? { ...seat, task: null } : seat);
  const { id } = await startInteractive({ ...seat, command, resume, header: { resume } });
  return { kind: "started", id, interactive };
}

/** Lists this computer's runs. A seat whose agent has just died is neither live nor over, and is waited for. */
async function settledRuns(seats: readonly RosterEntry[]): Promise<RunEntry[]> {
  for (const giveUpAt = performance.now() + SETTLE_PATIENCE_MS;; await sleep(SETTLE_POLL_MS)) {
    const runs = await localRuns();
    const isSettled = !runs.some((run) => seats.some(({ name }) => name === run.name) && isEnding(run));
    if (isSettled || performance.now() > giveUpAt) return runs;
  }
}

function isEnding({ open, snapshot }: RunEntry): boolean {
  const worker = open && snapshot?.heartbeat?.recorder === "alive" ? snapshot.heartbeat.beat.worker : null;
  return worker !== null && systemTable.get(worker.pid)?.started !== worker.started;
}
