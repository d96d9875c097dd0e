import { isSeatHeld } from "../../store/fleet-files.ts";
import { RemoteHolds } from "./remote-holds.ts";
import { deletedSeatRuns, seatsToRead } from "./seat-runs.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { USUAL_ROOT } from "../../store/config/board-file.ts";
import { defaultRosterPath, readRosterFile, type RosterEntry } from "../../store/config/roster-file.ts";
import { FileProblem } from "../../base/user-files/read.ts";
import type { Board } from "../../monitor/board.ts";
import { type Overview, type RowSource, rowWithoutRecord, type RunEntry } from "../../monitor/entry.ts";
import { remoteShell } from "../../monitor/herdr/shell.ts";
import type { Machine, Seats } from "../../monitor/machine.ts";
import { runsFolder } from "../../store/record/layout.ts";
import { resolve } from "../../base/os/paths.ts";
import { RemoteRoster } from "./remote-roster.ts";
import { checkedHere } from "./roster.ts";
import { WAS_STOPPED, whyMissing } from "./seat-report.ts";
import { byName, decideRestart } from "./restart-policy.ts";
import { commandsFromAfar } from "../../monitor/advice.ts";

const REREAD_MS = 5000;

interface Roster {
  readAt: number;
  all: RosterEntry[];
  here: RosterEntry[];
  problem: string | null;
}

/** An `offline` row for each roster seat that ought to have a process and has none; `cancelled` if it was stopped. */
export class MissingSeats implements RowSource {
  readonly #path: string;
  readonly #isNamed: boolean;
  readonly #pastRuns = new WeakMap<Overview["history"], ReturnType<typeof byName>>();
  readonly #remoteRosters = new Map<string | null, RemoteRoster>();
  readonly #remoteHolds = new Map<string | null, RemoteHolds>();
  #roster: Roster | null = null;

  constructor(file?: string, board?: Board) {
    // With another root, the machine's seats may well keep their records somewhere that the board does not look.
    for (
      const config of board?.configs.filter(({ local, root }) => !local && (root ?? USUAL_ROOT) === USUAL_ROOT) ?? []
    ) {
      this.#remoteRosters.set(config.name, new RemoteRoster(config.name, remoteShell(board!.connection(config))));
    }
    for (const config of board?.configs.filter(({ local }) => !local) ?? []) {
      const holds = new RemoteHolds(config.root ?? USUAL_ROOT, remoteShell(board!.connection(config)));
      this.#remoteHolds.set(config.name, holds);
    }
    this.#path = file === undefined ? defaultRosterPath() : resolve(file);
    this.#isNamed = file !== undefined;
  }

  async seats(machine: Machine): Promise<Seats> {
    const remote = this.#remoteRosters.get(machine.name);
    await remote?.refresh();
    return seatsToRead([...this.#read().all, ...remote?.entries ?? []], machine.remote !== null);
  }

  async rows(machine: Machine, { current, history }: Overview): Promise<RunEntry[]> {
    const remote = this.#remoteRosters.get(machine.name);
    await remote?.refresh();
    const { all, here, problem } = this.#read();
    const isHere = !machine.remote && machine.roots.includes(runsFolder());
    const row = (
      key: string,
      name: string | null,
      health: "offline" | "unknown" | "cancelled",
      reason: string,
      last?: RunEntry | null,
    ): RunEntry =>
      rowWithoutRecord({
        kind: "seat",
        machine,
        key,
        name,
        health,
        reason: truncateLine(
          commandsFromAfar(reason, {
            name: machine.remote && machine.name,
            boardFile: machine.boardFile,
            roster: this.#isNamed ? this.#path : undefined,
            seat: name ?? undefined,
          }),
          600,
        ),
        since: last?.changed ?? null,
      });
    const broken = isHere ? problem : remote?.problem;
    if (broken) return [row("roster", "roster", "unknown", broken)];
    const names = remote?.names ?? [machine.name?.toLowerCase()];
    const own = remote?.entries ?? [];
    // Only a machine's own roster can say that it keeps the seats that are tied to none.
    const tied = all.filter(({ name, machine }) =>
      machine !== null && names.includes(machine.toLowerCase()) && !own.some((entry) => entry.name === name)
    );
    const entries = isHere ? here : [...own, ...tied];
    if (entries.length === 0) return [];

    const present = byName(current);
    const past = this.#pastRuns.get(history) ?? this.#pastRuns.set(history, byName(history)).get(history)!;
    const now = Date.now();
    const deleted = byName(isHere ? await deletedSeatRuns([...current, ...history]) : []);
    const missing = entries.flatMap(({ name, seat, problem }, at) => {
      const seatState = decideRestart(
        seat?.restart ?? "crashed",
        [...present.get(name) ?? [], ...past.get(name) ?? [], ...deleted.get(name) ?? []],
        now,
      );
      // A crash or a failure that is still on the screen says more than "offline" would.
      if ((seatState.kind !== "missing" && seatState.kind !== "backing-off") || seatState.run?.needsPerson) return [];
      return { key: `${name} ${at}`, name, problem, seatState };
    });
    const heldThere = missing.length > 0 ? await this.#remoteHolds.get(machine.name)?.names() : [];
    return missing.map(({ key, name, problem, seatState }) => {
      const { run } = seatState;
      const isHeld = isHere ? isSeatHeld(name, run?.snapshot?.dir) : heldThere?.includes(name);
      return isHeld
        ? { ...row(key, name, "cancelled", WAS_STOPPED, run), open: false }
        : row(key, name, "offline", problem ?? whyMissing(seatState, now), run);
    });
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
