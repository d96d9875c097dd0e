import { fold } from "../activity/clean.ts";
import { defaultRosterPath, readRosterFile, type RosterEntry } from "../config/roster-file.ts";
import { FileProblem } from "../config/user-file.ts";
import { type Overview, rowWithoutRecord, type RunEntry, type Supplement } from "../machines/entry.ts";
import type { Machine } from "../machines/machine.ts";
import { runsFolder } from "../record/layout.ts";
import { resolve } from "../system/paths.ts";
import { checkedHere } from "./roster.ts";
import { whyMissing } from "./seat-report.ts";
import { byName, standingOf } from "./standing.ts";

const REREAD_MS = 5000;

interface Roster {
  readAt: number;
  all: RosterEntry[];
  here: RosterEntry[];
  problem: string | null;
}

/** An `offline` row for each roster seat that ought to have a process and has none. */
export class MissingSeats implements Supplement {
  readonly #path: string;
  readonly #isNamed: boolean;
  readonly #pastRuns = new WeakMap<Overview["history"], ReturnType<typeof byName>>();
  #roster: Roster | null = null;

  constructor(file?: string) {
    this.#path = file === undefined ? defaultRosterPath() : resolve(file);
    this.#isNamed = file !== undefined;
  }

  rows(machine: Machine, { current, history }: Overview): Promise<RunEntry[]> {
    const { all, here, problem } = this.#read();
    const isHere = !machine.remote && machine.roots.includes(runsFolder());
    const row = (
      key: string,
      name: string | null,
      health: "offline" | "unknown",
      reason: string,
      last?: RunEntry | null,
    ): RunEntry =>
      rowWithoutRecord({
        kind: "seat",
        machine,
        key,
        name,
        health,
        reason: fold(reason, 400),
        since: last?.changed ?? null,
      });
    if (problem !== null) return Promise.resolve(isHere ? [row("roster", "roster", "unknown", problem)] : []);
    // Whether another machine keeps the seats that are tied to none cannot be known from here.
    const entries = isHere ? here : all.filter((entry) => entry.machine !== null && entry.machine === machine.name);
    if (entries.length === 0) return Promise.resolve([]);

    const present = byName(current);
    const past = this.#pastRuns.get(history) ?? this.#pastRuns.set(history, byName(history)).get(history)!;
    const now = Date.now();
    return Promise.resolve(entries.flatMap(({ name, seat, problem }, at) => {
      const standing = standingOf(
        seat?.restart ?? "crashed",
        [...present.get(name) ?? [], ...past.get(name) ?? []],
        now,
      );
      // A crash or a failure that is still on the screen says more than "offline" would.
      if ((standing.kind !== "missing" && standing.kind !== "backing-off") || standing.run?.needsPerson) return [];
      return row(`${name} ${at}`, name, "offline", problem ?? whyMissing(standing, now), standing.run);
    }));
  }

  #read(): Roster {
    if (this.#roster && performance.now() - this.#roster.readAt < REREAD_MS) return this.#roster;
    const readAt = performance.now();
    try {
      const all = readRosterFile(this.#path);
      if (!all && this.#isNamed) throw new FileProblem(this.#path, "there is no such roster.");
      return this.#roster = { readAt, all: all ?? [], here: all ? checkedHere(all, this.#path) : [], problem: null };
    } catch (error) {
      if (!(error instanceof FileProblem)) throw error;
      return this.#roster = { readAt, all: [], here: [], problem: error.message };
    }
  }
}
