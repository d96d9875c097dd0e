import { TreeCache } from "./tree-cache.ts";
import { sleep, Timer } from "../base/os/time.ts";
import { byNewest, inListOrder, type Overview, type RowSource, type RunEntry } from "./entry.ts";
import { MachineMonitor } from "./machine-monitor.ts";
import type { Folding, Machine } from "./machine.ts";
import { runsFolder } from "../store/record/layout.ts";
import { shortId } from "../store/record/run-id.ts";
import { UserError } from "../base/os/errors.ts";
import { basename } from "../base/os/paths.ts";
import { LocalMachine } from "./local-machine.ts";

const DOUBT_POLL_MS = 500;
const MAX_DOUBT_POLLS = 10;

/** Every run on a set of machines. Each machine is polled on its own, so a slow one holds up no other. */
export class BoardMonitor {
  readonly machines: readonly Machine[];
  readonly #monitors: MachineMonitor[];
  readonly #wakers = new Set<() => void>();
  /** Those who wait for a machine's next poll to begin and end. */
  readonly #waiting = new Map<Machine, PromiseWithResolvers<void>>();
  #histories: (readonly RunEntry[])[] = [];
  #history: RunEntry[] = [];
  readonly #trees = new TreeCache();
  #comparing: Promise<void> | null = null;
  #closed = false;

  constructor(machines: readonly Machine[], supplements: readonly RowSource[] = []) {
    this.machines = machines;
    this.#monitors = machines.map((machine) => new MachineMonitor(machine, supplements));
  }

  get overview(): Overview {
    if (this.#monitors.some(({ history }, at) => history !== this.#histories[at])) {
      this.#histories = this.#monitors.map(({ history }) => history);
      this.#history = this.#histories.flat().sort(byNewest).map((entry) => this.#trees.apply(entry));
    }
    const current = inListOrder(this.#monitors.flatMap(({ live, recent }) => [...live, ...recent]));
    const folded = this.#monitors.flatMap(({ machine, folded }) => folded?.runs ? [[machine, folded] as const] : []);
    return { current, history: this.#history, ...folded.length > 0 && { folded: new Map(folded) } };
  }

  /** Before the first poll: leaves old runs out of `history`, and counts them in `folded`. */
  fold(folding: Folding): this {
    for (const monitor of this.#monitors) monitor.folding = folding;
    return this;
  }

  /** Brings the folded runs into `history`, with each machine's next poll. */
  unfold(): void {
    if (!this.#monitors.some(({ folding }) => folding)) return;
    for (const monitor of this.#monitors) monitor.folding = undefined;
    for (const wake of [...this.#wakers]) wake();
  }

  /** Polls every machine once. A heartbeat that is overdue gets a few seconds to prove that it has stopped. */
  async once(): Promise<Overview> {
    await Promise.all(this.#monitors.map(async (monitor) => {
      await monitor.poll();
      for (let polls = 0; monitor.inDoubt && polls < MAX_DOUBT_POLLS; polls++) {
        await sleep(DOUBT_POLL_MS);
        await monitor.poll();
      }
    }));
    return this.overview;
  }

  /** Looks for passes that have gone stale. `start` does so by itself. */
  async compareFiles(): Promise<Overview> {
    await (this.#comparing ??= this.#trees.refresh(this.overview.history).then((changed) => {
      if (changed) this.#histories = [];
      this.#comparing = null;
    }));
    return this.overview;
  }

  /** Polls in the background until `close`, calling `onPoll` after each machine's every poll. */
  start(onPoll: () => void): void {
    for (const monitor of this.#monitors) this.#keepPolling(monitor, onPoll);
  }

  /** Polls now wherever a poll is not under way. */
  refresh(): void {
    for (const machine of this.machines) machine.retrySoon?.();
    for (const wake of [...this.#wakers]) wake();
  }

  /** After `start`: resolves once each of these machines has finished a poll that began after this call. */
  async catchUp(machines: readonly Machine[]): Promise<void> {
    const polls = machines.map((machine) =>
      (this.#waiting.get(machine) ?? this.#waiting.set(machine, Promise.withResolvers()).get(machine)!).promise
    );
    for (const wake of [...this.#wakers]) wake();
    await Promise.all(polls);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.refresh();
    await Promise.allSettled([...this.machines.map((machine) => machine.close()), this.#comparing]);
  }

  async #keepPolling(monitor: MachineMonitor, onPoll: () => void): Promise<void> {
    while (!this.#closed) {
      const waiting = this.#waiting.get(monitor.machine);
      this.#waiting.delete(monitor.machine);
      await monitor.poll(() => this.#closed || onPoll());
      if (this.#closed) return;
      // The next poll shows the result, so that git holds up no row.
      if (!monitor.machine.remote) void this.compareFiles();
      onPoll();
      waiting?.resolve();
      if (!this.#closed && !this.#waiting.has(monitor.machine)) await this.#pause(monitor.pauseMs);
    }
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = new Timer();
      const wake = (): void => {
        timer.cancel();
        this.#wakers.delete(wake);
        resolve();
      };
      this.#wakers.add(wake);
      timer.start(ms, wake);
    });
  }
}

export function allEntries({ current, history }: Overview): RunEntry[] {
  return [...current, ...history];
}

/** Every run in a folder of this computer, with its health. Throws if the folder may not be opened. */
export async function localRuns(root: string = runsFolder()): Promise<RunEntry[]> {
  return seenRuns(await new BoardMonitor([new LocalMachine([root])]).once());
}

/** The runs of a folder that are open, may need a person, or are asked for by `wanted`; perhaps others too. */
export async function someLocalRuns(wanted: Omit<Folding, "newest">, root: string = runsFolder()): Promise<RunEntry[]> {
  return seenRuns(await new BoardMonitor([new LocalMachine([root])]).fold({ newest: 0, ...wanted }).once());
}

function seenRuns(overview: Overview): RunEntry[] {
  const closed = overview.current.find(({ kind }) => kind === "closed");
  if (closed) throw new UserError(closed.reason, 1);
  return allEntries(overview);
}

/** The runs that a user may mean by a word, among others. If nothing is called that, all runs, for a hint. */
export async function runsMeantBy(word: string, machines: readonly Machine[]): Promise<RunEntry[]> {
  const monitor = new BoardMonitor(machines).fold({ newest: 0, meant: word });
  const overview = await monitor.once();
  const isMeant = ({ name, snapshot }: RunEntry): boolean => {
    const id = basename(snapshot?.dir ?? "");
    return word === "last" || name === word || id === word || shortId(id) === word;
  };
  if (!overview.folded || allEntries(overview).some(isMeant)) return allEntries(overview);
  monitor.unfold();
  return allEntries(await monitor.once());
}
