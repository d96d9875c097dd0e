import type { RosterEntry, Seat } from "../../store/config/roster-file.ts";
import { stopRun } from "../control/stop.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { localRuns } from "../../monitor/local-runs.ts";
import { CrashAnnouncer } from "../notify-crashes.ts";
import { Notifier } from "../../recorder/notify/notifier.ts";
import { homeFolder } from "../../store/record/layout.ts";
import { startDetached } from "../../recorder/headless/detach.ts";
import { describeError, UserError } from "../../base/os/errors.ts";
import { fileInfo } from "../../base/os/files.ts";
import { lock, tryLock } from "../../base/os/lock.ts";
import { hold, isHeld, release } from "./holds.ts";
import { interactiveCommand, seatRunSpec } from "./seat-launch.ts";
import { reportSeat, type SeatReport, whyMissing } from "./seat-report.ts";
import { settledRuns } from "./settled-runs.ts";
import { byName, decideRestart } from "./restart-policy.ts";

/** Thirty agents that all start in the same second would starve each other. */
const STARTS_AT_ONCE = 4;

/** What was done about one seat. */
export interface Step {
  name: string;
  text: string;
  ok: boolean;
}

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
    const busy = isLocked();
    const runs = byName(await settledRuns(this.#entries.map(({ name }) => name)));
    return this.#entries.map((entry) => reportSeat(entry, runs.get(entry.name) ?? [], Date.now(), busy));
  }

  /** Starts what is missing, and nothing else. Resolves to whether all went well. */
  async up({ dryRun, tick }: UpOptions): Promise<boolean> {
    using _lock = dryRun ? null : await this.#takeCharge();
    const all = await settledRuns(this.#entries.map(({ name }) => name));
    const notifier = new Notifier();
    // First, because a crash stops being news once a new run has taken its name.
    if (!dryRun) await new CrashAnnouncer(notifier).announce(all);
    const runs = byName(all);
    const ok = await this.#forEachSeat(STARTS_AT_ONCE, async (entry) => {
      const { name, seat } = entry;
      if (!seat) throw new UserError(entry.problem);
      const standing = decideRestart(seat.restart, runs.get(name) ?? [], Date.now());
      if (!tick && !dryRun) release(name);
      if (standing.kind === "backing-off") return whyMissing(standing, Date.now());
      if (standing.kind !== "missing") return tick ? null : `left alone: ${standing.kind}`;
      if (tick && isHeld(name, standing.run)) return null;
      return dryRun ? "would be started" : await startAfresh(seat, runs.get(name) ?? []);
    });
    await notifier.settle();
    return ok;
  }

  async down(): Promise<boolean> {
    using _lock = await this.#takeCharge();
    const runs = byName(await localRuns());
    // A seat that has become invalid may still be running.
    return await this.#forEachSeat(Infinity, async ({ name }) => {
      if (!name.startsWith("#")) hold(name);
      return await clear(runs.get(name) ?? []) ? "stopped" : "was not running";
    });
  }

  async restart(): Promise<boolean> {
    using _lock = await this.#takeCharge();
    const runs = byName(await localRuns());
    return await this.#forEachSeat(STARTS_AT_ONCE * 4, async (entry) => {
      if (!entry.seat) throw new UserError(entry.problem);
      release(entry.name);
      return await startAfresh(entry.seat, runs.get(entry.name) ?? []);
    });
  }

  /** Takes the lock, and sees to it that every seat with a window also has a record. */
  async #takeCharge(): Promise<Disposable> {
    const held = await lock(lockPath());
    const seats = this.#entries.flatMap(({ seat }) =>
      seat?.interactive ? { ...seat, command: interactiveCommand(seat) } : []
    );
    if (seats.length > 0) await (await import("../../recorder/interactive/adopt-windows.ts")).adoptStrayWindows(seats);
    return held;
  }

  /** One seat's failure is told and does not stop the others. `act` resolves to what it did, or null to say nothing. */
  async #forEachSeat(atOnce: number, act: (entry: RosterEntry) => Promise<string | null>): Promise<boolean> {
    const queue = [...this.#entries];
    let allOk = true;
    const work = async (): Promise<void> => {
      for (let entry; (entry = queue.shift());) {
        const { name } = entry;
        const step = await act(entry).then(
          (text) => text === null ? null : { name, text, ok: true },
          (error) => ({ name, text: error instanceof UserError ? error.message : describeError(error), ok: false }),
        );
        allOk &&= step?.ok ?? true;
        if (step) await this.#tell(step);
      }
    };
    await Promise.all(Array.from({ length: Math.min(atOnce, queue.length) }, work));
    return allOk;
  }
}

/** Stops a seat's open runs and what its latest crash left behind. Throws unless all of it is gone. */
async function clear(runs: readonly RunEntry[]): Promise<boolean> {
  const open = runs.filter((run) => run.open);
  const crashed = runs.filter(({ health }) => health === "crashed").sort((a, b) => (b.changed ?? 0) - (a.changed ?? 0));
  for (const run of [...open, ...crashed.slice(0, 1)]) await stopRun(run);
  return open.length > 0;
}

async function startAfresh(seat: Seat, runs: readonly RunEntry[]): Promise<string> {
  // A worker can outlive its recorder, and the seat would then be filled twice.
  await clear(runs);
  if (!seat.interactive) return `started ${(await startDetached(seatRunSpec(seat))).id}`;
  const { startInteractive } = await import("../../recorder/interactive/tmux.ts");
  return `started ${(await startInteractive({ ...seat, command: interactiveCommand(seat) })).id} in tmux`;
}

function lockPath(): string {
  return `${homeFolder()}/fleet/lock`;
}

function isLocked(): boolean {
  if (!fileInfo(lockPath())) return false;
  using held = tryLock(lockPath());
  return held === null;
}
