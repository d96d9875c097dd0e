import { judgeHealth } from "../../model/health/judge.ts";
import { parseTime } from "../../model/state/run-state.ts";
import { basename } from "../../base/os/paths.ts";
import { NO_STAMP } from "../../store/index/fingerprint.ts";
import { greatest } from "../../store/index/greatest.ts";
import { positionsIn, type Table } from "../../store/index/table.ts";
import { ATTENTION_MS, type Folded, type Folding, type MachineReport, type Seats } from "../machine.ts";
import { ENDINGS, type PastRun, pastRun } from "./past-run.ts";

/** An alarm is read for a little longer than it lasts, since two machines' clocks are compared only roughly. */
const ALARM_MS = ATTENTION_MS + 60_000;

type Records = Pick<MachineReport, "now" | "live" | "settled">;

/**
 * The ended runs of one folder that are counted and not read. It starts with every row that has a stamp, and only
 * shrinks: a record that is released, or that changes, is from then on watched like any other.
 */
export class Fold<Each extends PastRun> {
  readonly #table: Table<Each>;
  readonly #isFolded: Uint8Array;
  /** Alarms only ever grow old, so they are looked for once. */
  #hasBegun = false;
  #totals: Folded | null = null;
  #weighed: { settled: Records["settled"]; seats: string } | null = null;

  constructor(table: Table<Each>) {
    this.#table = table;
    const stamps = table.column("stamp");
    this.#isFolded = new Uint8Array(stamps.length);
    for (let at = 0; at < stamps.length; at++) this.#isFolded[at] = Number(stamps[at] !== NO_STAMP);
  }

  /** The same object for as long as nothing leaves the fold. */
  get totals(): Folded {
    if (this.#totals) return this.#totals;
    const sum: Folded = { runs: 0, done: 0, cancelled: 0, tokens: 0, dollars: 0, newest: -Infinity };
    const [endings, ended] = [this.#table.column("ending"), this.#table.column("ended")];
    const [tokens, dollars] = [this.#table.column("tokens"), this.#table.column("dollars")];
    for (let at = 0; at < endings.length; at++) {
      if (!this.holds(at)) continue;
      sum.runs++;
      sum.done += Number(endings[at] === ENDINGS.done);
      sum.cancelled += Number(endings[at] === ENDINGS.cancelled);
      sum.tokens += tokens[at]!;
      sum.dollars += dollars[at]!;
      sum.newest = Math.max(sum.newest, ended[at]!);
    }
    return this.#totals = sum;
  }

  holds(at: number): boolean {
    return this.#isFolded[at] === 1;
  }

  /** Takes rows out of the fold, and returns those that were in it. */
  release(rows: readonly number[]): number[] {
    const released = rows.filter((at) => this.holds(at) && (this.#isFolded[at] = 0, true));
    if (released.length > 0) this.#totals = this.#weighed = null;
    return released;
  }

  /** Given all that the folder now holds, forgets what has gone or changed, and says which are not in the fold. */
  compare(ids: readonly string[], stampAt?: (position: number) => number): number[] {
    const stamps = this.#table.column("stamp");
    const isPresent = new Uint8Array(stamps.length);
    const outside: number[] = [];
    positionsIn(this.#table.ids, ids).forEach((at, position) => {
      if (this.holds(at) && (!stampAt || stampAt(position) === stamps[at])) isPresent[at] = 1;
      else outside.push(position);
    });
    this.release(this.#rows((at) => !isPresent[at]));
    return outside;
  }

  /** Releases whatever `folding` needs, everything if there is none, and has `read` add it to the records. */
  async complete(
    records: Records,
    folding: Folding | undefined,
    read: (rows: number[]) => Records | Promise<Records>,
  ): Promise<MachineReport> {
    const seats = await folding?.seats?.();
    for (;;) {
      const rows = folding ? this.#releaseNeeded(records, folding, seats) : this.release(this.#rows(() => true));
      if (rows.length === 0) return { ...records, folded: this.totals };
      records = await read(rows);
    }
  }

  /** Releases the rows that must be read too, given the records that have been. Ask until there are none. */
  #releaseNeeded(records: Records, { newest, meant }: Folding, seats: Seats | undefined): number[] {
    const { now, live, settled } = records;
    const vacant = new Set(seats?.names);
    for (const run of vacant.size > 0 ? live : []) {
      if (judgeHealth(run, now, false).open) vacant.delete(run.file.state?.name ?? "");
    }
    const asked = { settled, seats: [...vacant].join() };
    if (this.#weighed?.settled === settled && this.#weighed.seats === asked.seats) return [];
    this.#weighed = asked;
    const [endings, ended] = [this.#table.column("ending"), this.#table.column("ended")];
    const first = this.#hasBegun
      ? []
      : this.release([...this.#rows((at) => mayAlarm(endings[at]!, ended[at]!, now)), ...this.#meantBy(meant)]);
    this.#hasBegun = true;
    const ofSeats = vacant.size > 0 ? this.#seatRuns(records, vacant, seats!) : [];
    return [...first, ...this.release([...ofSeats, ...this.#successors(records), ...this.#newest(records, newest)])];
  }

  /** All that `chooseRun` could pick, or find ambiguous. */
  #meantBy(word: string | undefined): number[] {
    if (!word) return [];
    const [ids, names, started] = [this.#table.ids, this.#table.column("name"), this.#table.column("started")];
    const named = this.#rows((at) => word === "last" || names[at] === word);
    const latest = named.reduce((most, at) => Math.max(most, started[at]!), -Infinity);
    const byId = this.#rows((at) => ids[at]!.startsWith(word) || ids[at]!.endsWith(`-${word}`));
    return [...named.filter((at) => started[at] === latest), ...byId];
  }

  /** The next few runs of each seat whose runs have not been read far enough back. */
  #seatRuns({ settled }: Records, vacant: ReadonlySet<string>, { isStart }: Seats): number[] {
    const [names, started] = [this.#table.column("name"), this.#table.column("started")];
    const read = Map.groupBy(settled, ({ file }) => file.state?.name);
    return [...Map.groupBy(this.#rows((at) => vacant.has(names[at]!)), (at) => names[at])].flatMap(([name, rows]) => {
      const own = read.get(name) ?? [];
      rows.sort((a, b) => started[b]! - started[a]!);
      const isEnough = own.some((snapshot) => {
        const past = pastRun(snapshot);
        return past && past.ending !== ENDINGS.other && past.started > started[rows[0]!]! && isStart(snapshot);
      });
      // Twice as many each time, since a step may be a round trip.
      return isEnough ? [] : rows.slice(0, Math.max(2, own.length));
    });
  }

  /** An alarm ends when a newer run takes its name, so the newest run of each such name is needed. */
  #successors({ now, settled }: Records): number[] {
    const latest = new Map<string | null, number>();
    const alarming = new Set<string | null>();
    for (const snapshot of settled) {
      const { state } = snapshot.file;
      if (!state || state.name === null) continue;
      latest.set(state.name, Math.max(latest.get(state.name) ?? -Infinity, parseTime(state.started_at) ?? 0));
      const past = pastRun(snapshot);
      if (!past || mayAlarm(past.ending, past.ended, now)) alarming.add(state.name);
    }
    if (alarming.size === 0) return [];
    const [names, started] = [this.#table.column("name"), this.#table.column("started")];
    const rivals = this.#rows((at) => alarming.has(names[at]!));
    for (const at of rivals) latest.set(names[at]!, Math.max(latest.get(names[at]!)!, started[at]!));
    return rivals.filter((at) => started[at] === latest.get(names[at]!));
  }

  /** As many rows as it takes for the `count` newest runs that are no alarm to have been read. */
  #newest({ now, settled }: Records, count: number): number[] {
    if (count === 0) return [];
    const [ids, ended] = [this.#table.ids, this.#table.column("ended")];
    const next = greatest(count, ended, ids, (at) => this.holds(at));
    const [first] = next;
    if (first === undefined) return [];
    const newer = settled.filter((snapshot) => {
      const past = pastRun(snapshot);
      return past && !mayAlarm(past.ending, past.ended, now) &&
        (past.ended - ended[first]! || Number(basename(snapshot.dir) > ids[first]!)) > 0;
    });
    return next.slice(0, Math.max(0, count - newer.length));
  }

  #rows(test: (at: number) => boolean): number[] {
    const rows: number[] = [];
    for (let at = 0; at < this.#isFolded.length; at++) if (this.#isFolded[at] && test(at)) rows.push(at);
    return rows;
  }
}

function mayAlarm(ending: number, ended: number, now: number): boolean {
  return ending === ENDINGS.other && now - ended < ALARM_MS;
}
