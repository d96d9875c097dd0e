// One roster's seats on every machine of the board.
import * as v from "valibot";
import { tryParse } from "../../base/json/narrow.ts";
import { didYouMean, errorMessage, quoted, UserError } from "../../base/os/errors.ts";
import { resolve } from "../../base/os/paths.ts";
import { VERSION } from "../../base/os/self.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { FileProblem, readUserJson } from "../../base/user-files/read.ts";
import type { Board } from "../../monitor/board.ts";
import { shortHostName } from "../../store/config/machine-name.ts";
import { ProgramMissing, type RemoteProgram } from "../../monitor/ssh/remote-program.ts";
import type { MachineConfig } from "../../store/config/board-file.ts";
import { defaultRosterPath, ROSTER_EXAMPLE, type RosterEntry, rosterFrom } from "../../store/config/roster-file.ts";
import { carryOut } from "./carry-out.ts";
import { type Order, type Reply, replySchema } from "./relay.ts";

/** Thirty seats may each take a while to stop and to start. */
const CHANGE_DEADLINE_MS = 10 * 60_000;

/** `not-ready`: it has no agent-stream, or one that is too old. `offline`: what it did is not known. */
export type Trouble = { kind: "offline" | "not-ready" | "failed"; message: string };

export type MachineResult =
  & { machine: string; local: boolean }
  & ({ reply: Reply; trouble: null } | { reply: null; trouble: Trouble });

/** The seats that are meant on one machine; null for all of them. */
export type Selection = Map<string, string[] | null>;

export class BoardFleet {
  readonly board: Board;
  readonly entries: readonly RosterEntry[];
  /** The board's machines, and this computer even where the board leaves it out. */
  readonly machines: readonly MachineConfig[];
  readonly #path: string;
  readonly #roster: unknown;

  constructor(board: Board, roster?: string) {
    this.board = board;
    this.#path = roster === undefined ? defaultRosterPath() : resolve(roster);
    this.#roster = readUserJson(this.#path);
    if (this.#roster === undefined) {
      throw new FileProblem(this.#path, `there is no roster. One looks like: ${ROSTER_EXAMPLE}`);
    }
    this.entries = rosterFrom(this.#path, this.#roster);
    const locals = board.configs.filter(({ local }) => local);
    const name = board.configs.some(({ name }) => name === shortHostName()) ? "(here)" : shortHostName();
    // Other local entries are only other folders to watch.
    const here = locals.find(({ root }) => root === null) ?? locals[0] ??
      { name, ssh: "", root: null, local: true, bin: null, herdr: false };
    this.machines = [here, ...board.configs.filter(({ local }) => !local)];
  }

  /** What `SEAT`, `MACHINE:SEAT` and `MACHINE:` mean. A bare seat is this computer's unless `everywhere`. */
  select(operands: readonly string[], everywhere: boolean): Selection {
    const selection: Selection = new Map(operands.length === 0 ? this.machines.map(({ name }) => [name, null]) : []);
    for (const operand of operands) {
      const [, machine, seat = operand] = /^([^:]+):(.*)$/s.exec(operand) ?? [];
      if (machine !== undefined && !this.machines.some(({ name }) => name === machine)) this.board.config(machine);
      const among = machine !== undefined ? [machine] : this.machines.flatMap((each) => {
        return everywhere || each.local ? each.name : [];
      });
      const hasSeat = (each: string): boolean => this.#mayHave(each).includes(seat);
      const found = machine !== undefined && seat === "" ? among : among.filter(hasSeat);
      if (found.length === 0) throw this.#noSuchSeat(seat, machine);
      for (const each of found) {
        const before = selection.get(each);
        selection.set(each, seat === "" || before === null ? null : [...before ?? [], seat]);
      }
    }
    return selection;
  }

  /** Asks the machines all at once. None of the promises rejects. */
  ask(action: Order["action"], selection: Selection, options: Order["options"] = {}): Promise<MachineResult>[] {
    return this.machines.filter(({ name }) => selection.has(name)).map(async (config) => {
      const { name: machine, local } = config;
      const machines = this.machines.map(({ name }) => name);
      const order = { action, roster: this.#roster, machine, machines, seats: selection.get(machine)!, options };
      const answer = local
        ? await carryOut(order, this.#path).catch((error): Trouble => ({
          kind: "failed",
          message: errorMessage(error),
        }))
        : await relay(this.board.machine(config, false).remote!, order);
      return "kind" in answer
        ? { machine, local, reply: null, trouble: answer }
        : { machine, local, reply: answer, trouble: null };
    });
  }

  /** The seats that name this machine of the board. */
  tiedTo(machine: string): RosterEntry[] {
    return this.entries.filter((entry) => entry.machine?.toLowerCase() === machine.toLowerCase());
  }

  /** The seats whose `machine` is no name on the board, and that none of these machines took for its own. */
  unplaced(results: readonly MachineResult[]): RosterEntry[] {
    return this.entries.filter((entry, at) =>
      entry.machine !== null && !this.#isOnBoard(entry) && !results.some(({ reply }) => reply?.owns.includes(at))
    );
  }

  #isOnBoard(entry: RosterEntry): boolean {
    return this.machines.some(({ name }) => name.toLowerCase() === entry.machine?.toLowerCase());
  }

  /** Only the machine itself can tell whether a host name is its own. */
  #mayHave(machine: string): string[] {
    return [...this.tiedTo(machine), ...this.entries.filter((entry) => !this.#isOnBoard(entry))].map(({ name }) =>
      name
    );
  }

  #noSuchSeat(seat: string, machine: string | undefined): UserError {
    const elsewhere = this.entries.find(({ name }) => name === seat)?.machine;
    const hint = elsewhere
      ? ` It is ${quoted(`${elsewhere}:${seat}`)}.`
      : didYouMean(seat, this.entries.map(({ name }) => name));
    const where = machine === undefined ? "" : ` for ${machine}`;
    return new UserError(`${truncateLine(this.#path, 300)} has no seat ${quoted(seat)}${where}.${hint}`);
  }
}

async function relay(remote: RemoteProgram, order: Order): Promise<Reply | Trouble> {
  const remedy = `\`agent-stream setup ${order.machine}\``;
  const changes = order.action !== "status" && !order.options.dryRun;
  try {
    const { code, stdout, stderr } = await remote.run(
      ["fleet", "relay"],
      JSON.stringify(order),
      changes ? CHANGE_DEADLINE_MS : undefined,
    );
    const reply = v.safeParse(replySchema, tryParse(stdout));
    if (reply.success) return reply.output;
    if (stderr.includes('unknown fleet action "relay"')) {
      const version = truncateLine((await remote.run(["--version"])).stdout, 60).trim();
      const message =
        `it has ${version}, which cannot run its seats for another machine. ${remedy} installs ${VERSION}.`;
      return { kind: "not-ready", message };
    }
    const said = truncateLine(stderr.replace(/^agent-stream: /, ""), 500).trim();
    const cause = code === 0 ? "its answer cannot be read" : `agent-stream exited with ${code} there`;
    return { kind: "failed", message: said || `${cause}. ${remedy} installs it again.` };
  } catch (error) {
    if (error instanceof ProgramMissing) {
      return { kind: "not-ready", message: `it has no agent-stream. ${remedy} installs it.` };
    }
    const reason = errorMessage(error).replace(`${order.machine}: `, "").replace(/\.$/, "");
    return { kind: "offline", message: `offline, so nothing is known of its seats: ${reason}.` };
  }
}
