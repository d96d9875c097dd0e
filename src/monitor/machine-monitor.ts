import { isAlarm } from "../model/health/health.ts";
import { HEARTBEAT_MS, isDead } from "../model/health/heartbeat.ts";
import { isOverdue, judgeHealth } from "../model/health/judge.ts";
import { describeError } from "../base/os/errors.ts";
import { basename } from "../base/os/paths.ts";
import { formatDuration } from "../base/text/units.ts";
import { byStart, type RowSource, rowWithoutRecord, type RunEntry } from "./entry.ts";
import {
  ATTENTION_MS,
  type Folded,
  type Folding,
  type Machine,
  type MachineReport,
  type RecordSnapshot,
  type Seats,
} from "./machine.ts";
import { isQueued } from "../model/queue.ts";
import { closedFolderProblem } from "../store/record/layout.ts";
import { commandsFromAfar } from "./advice.ts";

const REJUDGE_MS = 60_000;
/** How long a reader watches an overdue heartbeat before believing that it has stopped. */
const MISSED_BEAT_MS = 1.5 * HEARTBEAT_MS;
/** A poll's own delay shows up as clock offset; less than this is not worth following. */
const CLOCK_NOISE_MS = 2000;
/** A poll is late after this long, unless the one before it was slow too. */
const LATE_MS = 5000;
/** A machine that gives no signal is tried at half the rate after every few failures, down to this. */
const BACK_OFF = { failures: 3, longestMs: 15_000 };

/** Keeps watch over one machine, and turns what it reports into entries. */
export class MachineMonitor {
  readonly machine: Machine;
  /** Entries whose health can change with every poll, and the machine's own row. */
  live: RunEntry[];
  /** Entries that are over and still need a person. */
  recent: RunEntry[] = [];
  history: readonly RunEntry[] = [];
  /** The older runs that `history` leaves out. */
  folded: Folded | undefined;
  /** Lets the machine leave old runs out, if it is set from before the first poll. */
  folding: Folding | undefined;
  /** Whether an overdue heartbeat is still being given the benefit of the doubt. */
  inDoubt = false;
  readonly #supplements: readonly RowSource[];
  #extra: RunEntry[] = [];
  #overdue = new Map<string, { beat: number; firstSeen: number }>();
  #lastLive: RunEntry[] = [];
  #judged: { settled: MachineReport["settled"]; at: number; openNames: string } | null = null;
  #answeredAt: number | null = null;
  #silentSince: number | null = null;
  #clockOffset = 0;
  #lastPollMs = 0;
  #failures = 0;

  constructor(machine: Machine, supplements: readonly RowSource[] = []) {
    this.#supplements = supplements;
    this.machine = machine;
    this.live = machine.name === null ? [] : [this.#ownRow("dialing", "Waiting for the machine's first answer.")];
  }

  /** How long to wait before the next poll. */
  get pauseMs(): number {
    const { pollMs, remote } = this.machine;
    return remote ? Math.min(BACK_OFF.longestMs, pollMs * 2 ** Math.floor(this.#failures / BACK_OFF.failures)) : pollMs;
  }

  /** `onLate` is called if the entries change while the answer is still awaited. */
  async poll(onLate?: () => void): Promise<void> {
    const started = performance.now();
    // A first answer has nothing to outdate, and a command that needs only one is spared the cost of loading timers.
    const late = this.#answeredAt === null && !onLate
      ? undefined
      : setTimeout(() => (this.#doubtCalm(), onLate?.()), Math.max(LATE_MS, 3 * this.#lastPollMs));
    try {
      this.#take(await this.machine.poll(this.folding && { seats: () => this.#seats(), ...this.folding }));
      await this.#supplement();
      this.#lastPollMs = performance.now() - started;
    } catch (error) {
      this.#loseSignal(describeError(error));
    } finally {
      if (late !== undefined) clearTimeout(late);
    }
  }

  #seats(): Promise<Seats | undefined> {
    return Promise.resolve(this.#supplements.find((each) => each.seats)?.seats?.(this.machine));
  }

  async #supplement(): Promise<void> {
    // Every seat would look missing.
    if (this.#supplements.length === 0 || this.#lastLive.some(({ kind }) => kind === "closed")) return;
    const runs = { current: [...this.#lastLive, ...this.recent], history: this.history };
    this.live = [...this.#lastLive, ...this.#extra];
    this.#extra = (await Promise.all(this.#supplements.map((each) => each.rows(this.machine, runs)))).flat();
    this.live = [...this.#lastLive, ...this.#extra];
  }

  /** A late answer is no alarm, but the last one is no longer evidence that a run is well. */
  #doubtCalm(): void {
    if (this.#answeredAt === null || this.#silentSince !== null) return;
    const since = this.#answeredAt;
    this.live = this.#lastLive.map((entry) => {
      const reason = `It was ${entry.health}, but its machine's next answer is late.`;
      return entry.needsPerson || entry.health === "unknown" ? entry : { ...entry, health: "unknown", reason, since };
    });
  }

  #take({ now, live, settled, folded, closed = [] }: MachineReport): void {
    this.#answeredAt = Date.now();
    this.#silentSince = null;
    this.#failures = 0;
    if (Math.abs(this.#answeredAt - now - this.#clockOffset) > CLOCK_NOISE_MS) {
      this.#clockOffset = this.#answeredAt - now;
      this.#judged = null;
    }
    this.folded = folded;
    const missed = this.#watchOverdue(live, now);
    this.live = this.#lastLive = live.map((snapshot) => this.#entry(snapshot, now, missed.has(snapshot.dir)));
    this.live.push(...closed.map((root) => this.#closedRow(root)));

    const openNames = this.live.flatMap(({ name }) => name ?? []).sort().join("\n");
    const judged = this.#judged;
    if (judged?.settled === settled && judged.openNames === openNames && Math.abs(now - judged.at) < REJUDGE_MS) return;
    const needsJudging = judged?.settled !== settled;
    this.#judged = { settled, at: now, openNames };
    this.#sortOut(needsJudging ? this.#judgeSettled(settled, now) : [...this.recent, ...this.history], needsJudging);
  }

  #judgeSettled(settled: MachineReport["settled"], now: number): RunEntry[] {
    const kept = new Map<RecordSnapshot | null, RunEntry>();
    for (const entries of [this.recent, this.history]) {
      for (const entry of entries) if (entry.clockOffset === this.#clockOffset) kept.set(entry.snapshot, entry);
    }
    return settled.map((snapshot) => kept.get(snapshot) ?? this.#entry(snapshot, now, false));
  }

  /** Decides which of the runs that are over still need a person. */
  #sortOut(over: RunEntry[], changed: boolean): void {
    const newest = new Map<string, RunEntry>();
    for (const entry of [...over, ...this.live]) {
      const rival = entry.name === null ? undefined : newest.get(entry.name);
      if (entry.name !== null && (!rival || byStart(entry, rival) > 0)) newest.set(entry.name, entry);
    }
    const isNews = (entry: RunEntry): boolean =>
      (isAlarm(entry.health) || entry.health === "unknown") && Date.now() - (entry.since ?? 0) < ATTENTION_MS &&
      (entry.name === null || newest.get(entry.name) === entry);
    const recent = over.filter(isNews);
    if (!changed && recent.length === this.recent.length && recent.every((entry, at) => entry === this.recent[at])) {
      return;
    }
    this.recent = recent.map((entry) => needing(entry, isAlarm(entry.health)));
    this.history = over.filter((entry) => !isNews(entry)).map((entry) => needing(entry, false));
  }

  /** The folders whose heartbeat has stayed overdue while we were awake to watch. */
  #watchOverdue(live: MachineReport["live"], now: number): Set<string> {
    const overdue = new Map<string, { beat: number; firstSeen: number }>();
    const missed = new Set<string>();
    this.inDoubt = false;
    for (const { dir, heartbeat } of live) {
      // The server of a paused queue has left, and no beat of it is worth waiting for.
      if (!heartbeat || isDead(heartbeat.recorder) || !isOverdue(heartbeat, now)) continue;
      const seen = this.#overdue.get(dir);
      const firstSeen = seen?.beat === heartbeat.beat.beat ? seen.firstSeen : performance.now();
      overdue.set(dir, { beat: heartbeat.beat.beat, firstSeen });
      if (performance.now() - firstSeen >= MISSED_BEAT_MS) missed.add(dir);
      else this.inDoubt ||= heartbeat.recorder !== "suspended";
    }
    this.#overdue = overdue;
    return missed;
  }

  #entry(snapshot: RecordSnapshot, now: number, missedBeat: boolean): RunEntry {
    const { health, reason, since, open } = judgeHealth(snapshot, now, missedBeat);
    const { state } = snapshot.file;
    const local = (time: number | null): number | null => time === null ? null : time + this.#clockOffset;
    return {
      key: this.machine.name === null ? snapshot.dir : `${this.machine.name}:${snapshot.dir}`,
      kind: "run",
      machine: this.machine,
      id: state?.id ?? basename(snapshot.dir),
      name: state?.name ?? snapshot.deleted?.name ?? null,
      health,
      // Other reasons may quote the agent, whose words must stay as they are.
      reason: this.machine.remote && (isQueued(state) || snapshot.deleted)
        ? commandsFromAfar(reason, this.machine)
        : reason,
      since: local(since),
      changed: local(state?.status === "ended" ? since : snapshot.modified),
      clockOffset: this.#clockOffset,
      open,
      needsPerson: isAlarm(health),
      state,
      snapshot,
    };
  }

  /** What was open at the last answer may have done anything since. */
  #loseSignal(cause: string): void {
    this.inDoubt = false;
    this.#failures++;
    this.#overdue.clear();
    const since = this.#silentSince ??= this.#answeredAt ?? Date.now();
    const age = formatDuration(Math.max(0, Math.floor((Date.now() - since) / 1000)));
    const answered = this.#answeredAt === null ? "never answered" : `last answered ${age} ago`;
    this.live = [
      { ...this.#ownRow("no signal", `No signal, ${answered}: ${cause.replace(/\.?$/, ".")}`), since },
      ...this.#lastLive.map((entry): RunEntry => ({
        ...entry,
        health: "offline",
        reason: `It was ${entry.health} when its machine ${answered}.`,
        since,
        needsPerson: true,
      })),
    ];
  }

  /** It needs a person, as a machine with no signal does: any alarm could be behind it. */
  #closedRow(root: string): RunEntry {
    const row = { key: root, name: "records", reason: closedFolderProblem(root), needsPerson: true };
    return rowWithoutRecord({ kind: "closed", machine: this.machine, health: "unknown", ...row });
  }

  #ownRow(kind: "dialing" | "no signal", reason: string): RunEntry {
    const health = kind === "dialing" ? "unknown" : "offline";
    return rowWithoutRecord({ kind, machine: this.machine, key: "", health, reason });
  }
}

function needing(entry: RunEntry, needsPerson: boolean): RunEntry {
  return entry.needsPerson === needsPerson ? entry : { ...entry, needsPerson };
}
