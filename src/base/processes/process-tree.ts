import { sleep } from "../os/time.ts";
import { type ProcessInfo, type ProcessTable, systemTable } from "./process-table.ts";
import { DETACHED, TREE_VARIABLE } from "./tree-variable.ts";

export type ProcessId = Pick<ProcessInfo, "pid" | "started">;

/** `group` is the worker's process group; `tree` also has what it started in other groups and sessions. */
export type Reach = "group" | "tree";

const POLL_MS = 50;
const KILL_PATIENCE_MS = 2000;

/** Every process that a worker has started. Agents run tools in sessions of their own, so a group is not enough. */
export class ProcessTree {
  readonly #leader: ProcessId;
  readonly #token: string | null;
  readonly #table: ProcessTable;
  /** Pid to start time. A process seen once stays a member after its parent has died. */
  #known: Map<number, string>;
  #watchedThroughout = true;

  constructor(leader: ProcessId, token: string | null, known: ProcessId[] = [], table: ProcessTable = systemTable) {
    this.#leader = leader;
    this.#token = token;
    this.#table = table;
    this.#known = new Map([leader, ...known].map(({ pid, started }) => [pid, started]));
  }

  /** The tree of a worker whose recorder died some time ago, so that its group's number may have been reused. */
  static abandoned(leader: ProcessId, token: string | null, known: ProcessId[]): ProcessTree {
    const tree = new ProcessTree(leader, token, known);
    tree.#watchedThroughout = false;
    return tree;
  }

  /** The members that can be reached from known ones. Cheap enough to repeat every few seconds. */
  sample(): ProcessInfo[] {
    const members = new Map<number, ProcessInfo>();
    for (const [pid, started] of this.#known) {
      const process = this.#table.get(pid);
      if (process?.started === started) members.set(pid, process);
    }
    for (const { pid } of members.values()) {
      const children = this.#table.children(pid);
      if (children === null) return this.search();
      for (const child of children) {
        const process = members.has(child) ? null : this.#table.get(child);
        if (process?.parent === pid && !this.#isDetached(child)) members.set(child, process);
      }
    }
    return this.#remember(members);
  }

  /** All members, found by looking at every process on the machine. */
  search(): ProcessInfo[] {
    const all = this.#table.all().filter(({ pid }) => pid !== Deno.pid);
    const isProven = ({ pid, started }: ProcessInfo): boolean =>
      this.#known.get(pid) === started ||
      (this.#token !== null && !(Number(started) < Number(this.#leader.started)) &&
        this.#table.variable(pid, TREE_VARIABLE) === this.#token);
    const proven = all.filter(isProven);
    // A group's number is not reused while it has members, so it is ours unless a stranger now has the leader's pid.
    const groupIsOurs = proven.some(({ group }) => group === this.#leader.pid) || (this.#watchedThroughout &&
      !all.some(({ pid, started }) => pid === this.#leader.pid && started !== this.#leader.started));
    const inGroup = groupIsOurs ? all.filter(({ group }) => group === this.#leader.pid) : [];
    const members = new Map([...proven, ...inGroup].map((process) => [process.pid, process]));
    const children = Map.groupBy(all, ({ parent }) => parent);
    for (const pid of members.keys()) {
      for (const child of children.get(pid) ?? []) if (!this.#isDetached(child.pid)) members.set(child.pid, child);
    }
    return this.#remember(members);
  }

  /**
   * TERM, then KILL for whatever is left after the grace period or once `hurry` is aborted. The `spared` pids and their
   * descendants are left alone.
   */
  async stop(reach: Reach, graceMs: number, hurry?: AbortSignal, spared: Iterable<number> = []): Promise<void> {
    const left = (): ProcessInfo[] => {
      const all = this.search();
      const kept = new Set(spared);
      for (const ancestor of kept) for (const { pid, parent } of all) if (parent === ancestor) kept.add(pid);
      return all.filter(({ pid, group }) => !kept.has(pid) && (reach === "tree" || group === this.#leader.pid));
    };
    let members = left();
    // A suspended process would not act on TERM.
    for (const signal of ["SIGTERM", "SIGCONT"] as const) for (const { pid } of members) sendSignal(pid, signal);
    const killAt = performance.now() + graceMs;
    while (members.length > 0 && performance.now() < killAt && !hurry?.aborted) {
      await sleep(POLL_MS);
      members = left();
    }
    const giveUpAt = performance.now() + KILL_PATIENCE_MS;
    while (members.length > 0 && performance.now() < giveUpAt) {
      for (const { pid } of members) sendSignal(pid, "SIGKILL");
      await sleep(POLL_MS / 5);
      members = left();
    }
  }

  #isDetached(pid: number): boolean {
    return this.#table.variable(pid, TREE_VARIABLE) === DETACHED;
  }

  #remember(members: Map<number, ProcessInfo>): ProcessInfo[] {
    this.#known = new Map([...members].map(([pid, { started }]) => [pid, started]));
    return [...members.values()];
  }
}

/** Signals a process, if it is still there. */
export function sendSignal(pid: number, signal: Deno.Signal): void {
  try {
    Deno.kill(pid, signal);
  } catch {
    // It has just exited, or has become another user's.
  }
}
