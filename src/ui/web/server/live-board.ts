// One watch over the runs, shared by every open page, so that twenty pages cost no more polls than one.
import { isAnswerable } from "../../../actions/available-actions.ts";
import { quoted, UserError } from "../../../base/os/errors.ts";
import { Timer } from "../../../base/os/time.ts";
import { Refusal } from "../../../actions/control/refusal.ts";
import { basename } from "../../../base/os/paths.ts";
import { isQueued } from "../../../model/queue.ts";
import { detailLines } from "../../../model/state/requests.ts";
import { allEntries, type BoardMonitor } from "../../../monitor/board-monitor.ts";
import { byStart, entryAssurance, isMachineRow, type Overview, type RunEntry } from "../../../monitor/entry.ts";
import type { Machine } from "../../../monitor/machine.ts";
import { openRequests } from "../../../monitor/requests.ts";
import type { Look } from "../../theme/look.ts";
import { type Change, withChanges } from "../../watch/feed.ts";
import { shortLabel } from "../../watch/labels.ts";
import { nowText } from "../../watch/now-text.ts";
import type { PageBoard, PageRequest, PageRow } from "../protocol.ts";

const MOST_CURRENT = 500;
const MOST_HISTORY = 100;
/** How long a request waits for a machine that may have its run. */
const CATCH_UP_MS = 10_000;
const MACHINE_AND_RUN = /^(?:([\w.-]{1,24}):)?(.*)$/s;

export class NoSuchRun extends UserError {}

export class LiveBoard {
  /** The latest `PageBoard`, as JSON. Null until the first poll. */
  json: string | null = null;
  readonly monitor: BoardMonitor;
  readonly #look: Look;
  readonly #readOnly: boolean;
  readonly #listeners = new Set<() => void>();
  #overview: Overview;
  #feed: readonly Change[] = [];
  #published: { news: string; history: Overview["history"]; feed: readonly Change[] } | null = null;
  /** By a run's key and the ids that it has open. Empty while they are being read. */
  #requests = new Map<string, PageRequest[]>();

  constructor(monitor: BoardMonitor, look: Look, readOnly: boolean) {
    this.monitor = monitor;
    this.#look = look;
    this.#readOnly = readOnly;
    this.#overview = monitor.overview;
  }

  start(onPoll: (overview: Overview) => void): void {
    this.monitor.start(() => {
      const overview = this.monitor.overview;
      if (this.json !== null) this.#feed = withChanges(this.#feed, this.#overview, overview, Date.now());
      this.#overview = overview;
      this.#publish();
      onPoll(overview);
    });
  }

  /** `listener` is called whenever `json` has changed, until the result is called. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /**
   * Makes `find` as good as a fresh look: the run may be newer than the last poll, and a name may have passed to a
   * newer run. A run is not said to be missing while a machine that may have it is silent.
   */
  async catchUp(wanted: string): Promise<void> {
    const [, named, run] = MACHINE_AND_RUN.exec(wanted)!;
    const machines = this.monitor.machines.filter(({ name }) => !named || name === named);
    const has = (test: (entry: RunEntry) => boolean): boolean =>
      allEntries(this.#overview).some((entry) => entry.snapshot && test(entry) && machines.includes(entry.machine));
    const hasId = (): boolean => has(({ snapshot }) => basename(snapshot!.dir) === run);
    if (hasId()) return;
    const isSilent = (machine: Machine): boolean =>
      this.#overview.current.some((entry) => entry.machine === machine && entry.kind === "no signal");
    const late = new Set(machines.filter((machine) => named || !isSilent(machine)));
    const timer = new Timer();
    await Promise.race([
      Promise.all([...late].map((machine) => this.monitor.catchUp([machine]).then(() => late.delete(machine)))),
      new Promise<void>((resolve) => timer.start(CATCH_UP_MS, resolve)),
    ]);
    timer.cancel();
    const unheard = machines.filter((machine) => late.has(machine) || isSilent(machine)).map(({ name }) => name);
    if (unheard.length === 0 || hasId() || has(({ name }) => name === run)) return;
    throw new Refusal("offline", `${unheard.join(", ")} did not answer, and may have the run ${quoted(run!)}.`);
  }

  /** The run with an id or a name, after `MACHINE:` where more than one machine has it. Never a path, or a guess. */
  find(wanted: string): RunEntry {
    const [, machine, run] = MACHINE_AND_RUN.exec(wanted)!;
    const entries = allEntries(this.#overview).filter((entry) =>
      entry.snapshot && (!machine || entry.machine.name === machine)
    );
    const withId = entries.filter(({ snapshot }) => basename(snapshot!.dir) === run);
    const found = withId.length > 0 ? withId : entries.filter(({ name }) => name === run);
    if (found.length === 0) throw new NoSuchRun(`no run matches ${quoted(wanted)}.`);
    if (found.some((entry) => entry.machine !== found[0]!.machine)) {
      throw new UserError(`${quoted(wanted)} is on more than one machine. Write it as MACHINE:RUN.`);
    }
    return found.sort(byStart).at(-1)!;
  }

  row(entry: RunEntry): PageRow {
    const { state, reason, since, changed, open, needsPerson } = entry;
    return {
      ...identify(entry),
      ...{ reason, since, changed, open, needsPerson },
      isMachine: isMachineRow(entry),
      isWaitingTask: isQueued(state),
      project: state?.project.name ?? null,
      agent: state?.agent ?? null,
      now: nowText(entry, Date.now(), this.#look),
      progress: state?.progress ? { done: state.progress.done, total: state.progress.total } : null,
      cost: state?.usage?.cost_usd ?? null,
      requests: this.#requests.get(requestsKey(entry)) ?? [],
    };
  }

  #publish(): void {
    const { current, history } = this.#overview;
    this.#readRequests(current);
    const rows = current.slice(0, MOST_CURRENT).map((entry) => this.row(entry));
    // Most polls change nothing, and then the history's rows are not made again.
    const news = JSON.stringify([current.length, rows]);
    const last = this.#published;
    if (last?.news === news && last.history === history && last.feed === this.#feed) return;
    this.#published = { news, history, feed: this.#feed };
    rows.push(...history.slice(0, MOST_HISTORY).map((entry) => this.row(entry)));
    const board: PageBoard = {
      machines: this.monitor.machines.flatMap(({ name }) => name ?? []),
      readOnly: this.#readOnly,
      rows,
      more: current.length + history.length - rows.length,
      feed: this.#feed.map(({ at, entry }) => ({ at, ...identify(entry) })),
    };
    this.json = JSON.stringify(board);
    for (const listener of this.#listeners) listener();
  }

  /** A state holds only the start of a request. The whole is read once, and not at every poll. */
  #readRequests(current: readonly RunEntry[]): void {
    const known = this.#requests;
    this.#requests = new Map();
    for (const entry of current.filter(({ health, state }) => health === "blocked" && state?.requests.length)) {
      const key = requestsKey(entry);
      this.#requests.set(key, known.get(key) ?? []);
      if (known.has(key)) continue;
      openRequests(entry).then((requests) => {
        // Nothing read is tried again at the next poll.
        if (requests.length === 0) return void this.#requests.delete(key);
        this.#requests.set(
          key,
          requests.map((request) => ({
            id: request.id,
            kind: request.kind,
            detail: detailLines(request).join("\n"),
            answerable: isAnswerable(entry, request),
          })),
        );
        this.#publish();
      });
    }
  }
}

export function routeName({ machine, snapshot }: RunEntry): string | null {
  return snapshot && `${machine.name === null ? "" : `${machine.name}:`}${basename(snapshot.dir)}`;
}

function identify(entry: RunEntry): Omit<PageBoard["feed"][number], "at"> {
  const { key, machine, health } = entry;
  return {
    key,
    run: routeName(entry),
    machine: machine.name,
    title: shortLabel(entry),
    health,
    assurance: entryAssurance(entry),
  };
}

function requestsKey({ key, state }: RunEntry): string {
  return `${key} ${state?.requests.map(({ id }) => id)}`;
}
