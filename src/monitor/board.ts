import {
  BOARD_EXAMPLE,
  defaultBoardPath,
  type MachineConfig,
  readBoardFile,
  USUAL_ROOT,
} from "../store/config/board-file.ts";
import { shortHostName } from "../store/config/machine-name.ts";
import { expandHome } from "../store/config/folders.ts";
import { FileProblem } from "../base/user-files/read.ts";
import { HerdrRows } from "./herdr/herdr-rows.ts";
import { localShell, remoteShell } from "./herdr/shell.ts";
import { chooseRun } from "../store/record/choose-run.ts";
import { runsFolder } from "../store/record/layout.ts";
import { didYouMean, quoted, UserError } from "../base/os/errors.ts";
import { isFolder } from "../base/os/files.ts";
import { basename, resolve } from "../base/os/paths.ts";
import { byStart, MachineSilent, type RowSource } from "./entry.ts";
import { NoRunsFolder } from "./ssh/reply.ts";
import { LocalMachine } from "./local-machine.ts";
import type { Folding, Machine, MachineReport } from "./machine.ts";
import { RunMonitor } from "./run-monitor.ts";
import { SshConnection } from "./ssh/connection.ts";
import { SshMachine } from "./ssh/ssh-machine.ts";
import { runsMeantBy } from "./board-monitor.ts";
import { shellWord } from "../base/os/programs.ts";

/** The machines of a board file, and the connections to them. */
export class Board {
  readonly path: string;
  readonly configs: readonly MachineConfig[];
  /** False when there is no default board file, and this computer stands in for one. */
  readonly exists: boolean;
  readonly #connections = new Map<string, SshConnection>();

  /** A file that is named must exist; the default one need not. */
  constructor(file?: string) {
    this.path = file === undefined ? defaultBoardPath() : resolve(file);
    const configs = readBoardFile(this.path);
    if (!configs && file !== undefined) {
      throw new FileProblem(this.path, `there is no such board file. One looks like: ${BOARD_EXAMPLE}`);
    }
    this.exists = configs !== null;
    this.configs = configs ?? [{ name: shortHostName(), ssh: "", root: null, local: true, bin: null, herdr: false }];
  }

  /** The path, where a command would have to be told it. */
  get boardFile(): string | undefined {
    return this.path === defaultBoardPath() ? undefined : this.path;
  }

  /** For a board that does not exist yet. */
  get howToWrite(): string {
    return `there is no board file yet, so this is only this machine. To add others, write ${this.path}: ${BOARD_EXAMPLE}`;
  }

  config(name: string): MachineConfig {
    const config = this.configs.find((each) => each.name === name);
    if (config) return config;
    if (!this.exists) {
      throw new UserError(`${quoted(name)} is not a known machine. Name it in ${this.path}: ${BOARD_EXAMPLE}`);
    }
    const names = this.configs.map((each) => each.name);
    throw new UserError(
      `${this.path} has no machine ${quoted(name)}.${didYouMean(name, names)} It has: ${names.join(", ")}.`,
    );
  }

  machines(keepsJson = false): Machine[] {
    return this.configs.map((config) => this.machine(config, keepsJson));
  }

  /** What adds Herdr's agents to the board, for the machines that ask for them. */
  supplements(): RowSource[] {
    return this.configs.filter(({ herdr }) => herdr).map((config) =>
      new HerdrRows(config.name, config.local ? localShell : remoteShell(this.connection(config)))
    );
  }

  /** Given a `root`, the machine looks there instead: at one record, for instance. */
  machine(config: MachineConfig, keepsJson: boolean, root: string | null = config.root): Machine {
    return Object.assign(this.#machine(config, keepsJson, root), { boardFile: this.boardFile });
  }

  #machine(config: MachineConfig, keepsJson: boolean, root: string | null): Machine {
    const { name, local } = config;
    if (local && root === null) return new LocalMachine([runsFolder()], { name, keepsJson });
    if (local) {
      const Kind = root === config.root && root !== USUAL_ROOT ? NamedFolder : LocalMachine;
      return new Kind([resolve(expandHome(root!))], { name, keepsJson });
    }
    const Kind = (root ?? USUAL_ROOT) === USUAL_ROOT ? UsualFolder : SshMachine;
    return new Kind({ name, root: root ?? USUAL_ROOT, bin: config.bin, keepsJson }, this.connection(config));
  }

  /** The run that `wanted` means on one machine: an id, a name, a prefix, `last`, or a record's path there. */
  async openRun(name: string, wanted: string): Promise<RunMonitor> {
    const config = this.config(name);
    const isPath = wanted.includes("/");
    const whole = this.machine(config, false, isPath ? wanted : config.root);
    const word = isPath ? basename(wanted.replace(/\/+$/, "")) : wanted;
    const entries = await runsMeantBy(word, [whole]);
    const silence = entries.find(({ kind }) => kind === "no signal");
    // A machine that says a folder is missing has answered, and waiting would not help.
    if (silence?.reason.includes("runs folder")) throw new UserError(`${name}: ${silence.reason}`, 1);
    if (silence) throw new MachineSilent(silence);
    const runs = entries.toSorted(byStart).flatMap(({ snapshot, name }, rank) =>
      snapshot ? { id: basename(snapshot.dir), dir: snapshot.dir, name, started: rank, deleted: snapshot.deleted } : []
    );
    const lister = `agent-stream list --board${whole.boardFile ? ` ${shellWord(whole.boardFile)}` : ""}`;
    const where = { place: `${whole.roots[0]} on ${name}`, lister };
    const { dir, deleted } = chooseRun(word, runs, where);
    return new RunMonitor(this.machine(config, true, deleted ? config.root : dir), dir);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#connections.values()].map((connection) => connection.close()));
  }

  /** Machines with one destination share a connection. */
  connection({ ssh }: MachineConfig): SshConnection {
    return this.#connections.get(ssh) ?? this.#connections.set(ssh, new SshConnection(ssh)).get(ssh)!;
  }
}

/** The usual folder is made by the first run, so a machine without one has no runs yet. */
class UsualFolder extends SshMachine {
  override poll(folding?: Folding): Promise<MachineReport> {
    return super.poll(folding).catch((error) => {
      if (!(error instanceof NoRunsFolder)) throw error;
      return { now: Date.now(), live: [], settled: [] };
    });
  }
}

/** A mistyped or unmounted root must not pass for a machine with no runs. */
class NamedFolder extends LocalMachine {
  override poll(folding?: Folding): Promise<MachineReport> {
    const root = this.roots[0]!;
    return isFolder(root) ? super.poll(folding) : Promise.reject(new Error(`there is no runs folder ${quoted(root)}`));
  }
}
