import { eventName, QUEUE_HELD } from "../model/health/event-name.ts";
import { isQueued } from "../model/queue.ts";
import { parseState } from "../model/state/parse-state.ts";
import { entryJson, type RunEntry, runHandle } from "../monitor/entry.ts";
import type { Machine } from "../monitor/machine.ts";
import { runTitle } from "../recorder/notify/health-changes.ts";
import type { Notifier } from "../recorder/notify/notifier.ts";
import { reviveSender } from "../recorder/notify/start-sender.ts";
import { claimEvent, forgetEvent, notedEvents, noteName, STILL_SENDING } from "../store/announced.ts";
import { isInRunsFolder, MAX_FILE_BYTES, runsFolder } from "../store/record/layout.ts";

/** How long an alarm is left to its own machine: to note it, and to get a push out. */
const PATIENCE_MS = { note: 4000, push: 60_000 };
/** How long a machine or a seat must stay away. */
const OFFLINE_MS = 30_000;
/** Polls so far apart mean that this computer slept, and its network may not be back. */
const SLEEP_MS = 60_000;
/** What ended longer than this before watching began is on the screen, but is no longer news. */
const OLDEST_NEWS_MS = 3_600_000;
const REREAD_MS = 2000;

interface Alarm {
  /** The name of this machine's note of it. */
  event: string;
  /** The name of the note that its own machine makes, where that is another machine and can tell of it. */
  theirs: string | null;
  patienceMs: number;
  /** It is a condition, not an event in one run's life, and so is news again once it has passed. */
  recurs: boolean;
}

/**
 * Tells of what no recorder has: a crash, a machine that stays offline, and an alarm on a machine that told nobody. It
 * runs this user's own notifier, never one that a record names.
 */
export class AlarmAnnouncer {
  readonly #notifier: Notifier;
  readonly #now: () => number;
  readonly #began: number;
  readonly #firstSeen = new Map<string, number>();
  /** When each row with no record was last there. A late poll leaves these out, which is not their passing. */
  readonly #lastListed = new Map<string, number>();
  readonly #handled = new Set<string>();
  /** The machine of each condition that has been told of. */
  readonly #conditions = new Map<string, string | null>();
  #lastPoll: number;
  #configReadAt: number;
  #hasInherited = false;

  constructor(notifier: Notifier, now: () => number = Date.now) {
    this.#notifier = notifier;
    this.#now = now;
    this.#began = this.#lastPoll = this.#configReadAt = now();
  }

  /** For a single look, which cannot wait to see what another machine does. */
  async announceCrashes(entries: readonly RunEntry[]): Promise<void> {
    if (!this.#notifier.isOn) return;
    reviveSender();
    for (const entry of entries) {
      const alarm = entry.health === "crashed" && this.#alarmOf(entry);
      if (alarm) await this.#consider(entry, alarm, Infinity);
    }
  }

  /** To be called after every poll, with what is open or needs a person. `machines` are all that are watched. */
  async announce(entries: readonly RunEntry[], machines: readonly Machine[]): Promise<void> {
    const now = this.#now();
    if (Math.abs(now - this.#configReadAt) >= REREAD_MS) {
      this.#configReadAt = now;
      this.#notifier.rereadConfig();
    }
    if (!this.#notifier.isOn) return;
    if (now - this.#lastPoll > SLEEP_MS) this.#firstSeen.clear();
    if (this.#lastPoll === this.#began) {
      reviveSender();
      for (const { name } of machines) if (name !== null) this.#conditions.set(offlineEvent(name), name);
    }
    // A machine's seats are looked at later than its runs, so their absence from the first polls says nothing.
    if (!this.#hasInherited && now - this.#began >= OFFLINE_MS) this.#inheritConditions(machines);
    this.#lastPoll = now;
    const alarms = entries.flatMap((entry) => {
      const alarm = this.#alarmOf(entry);
      return alarm ? { entry, alarm } : [];
    });
    for (const { entry, alarm } of alarms) {
      if (entry.kind === "seat" || entry.kind === "herdr") this.#lastListed.set(alarm.event, now);
    }
    for (const [event, at] of this.#lastListed) if (now - at >= OFFLINE_MS) this.#lastListed.delete(event);
    this.#forgetWhatHasPassed(entries, new Set(alarms.map(({ alarm }) => alarm.event)));
    await Promise.all(alarms.map(({ entry, alarm }) => {
      if (!this.#firstSeen.has(alarm.event)) this.#firstSeen.set(alarm.event, now);
      return this.#consider(entry, alarm, now - this.#firstSeen.get(alarm.event)!);
    }));
  }

  /** What an earlier watcher told of may have passed while nothing watched. */
  #inheritConditions(machines: readonly Machine[]): void {
    this.#hasInherited = true;
    for (const machine of machines) {
      for (const event of notedEvents(conditionOn(machine, ""))) this.#conditions.set(event, machine.name);
    }
  }

  #alarmOf({ kind, key, machine, snapshot, state, health, needsPerson, open, since }: RunEntry): Alarm | null {
    if (!needsPerson || !this.#notifier.wants(health)) return null;
    const condition = { theirs: null, patienceMs: OFFLINE_MS, recurs: true };
    if (kind === "no signal") return { ...condition, event: offlineEvent(machine.name) };
    if (!snapshot || !state) {
      return { ...condition, event: conditionOn(machine, `${health}${key.slice(key.indexOf(":"))}`) };
    }
    // The machine's own row speaks for its runs.
    if (health === "offline") return null;
    const isElsewhere = machine.remote !== null || (machine.name !== null && !isInRunsFolder(snapshot.dir));
    if (health === "crashed" && snapshot.heartbeat) {
      // The recorder names the crash, so that a watcher and a board agree on which one it is.
      const { boot, pid, started } = snapshot.heartbeat.beat;
      const event = `${boot}-${pid}-${started}`;
      return { event, theirs: isElsewhere ? event : null, patienceMs: 0, recurs: false };
    }
    if (!isElsewhere || (!open && (since ?? 0) < this.#began - OLDEST_NEWS_MS)) return null;
    const theirs = isQueued(state) ? QUEUE_HELD : eventName(state, health);
    // Two stalls have one name if the agent was busy between them but said nothing.
    const recurs = isQueued(state) || health === "stalled";
    return { event: recurs ? conditionOn(machine, theirs) : theirs, theirs, patienceMs: PATIENCE_MS.note, recurs };
  }

  #forgetWhatHasPassed(entries: readonly RunEntry[], present: ReadonlySet<string>): void {
    for (const event of this.#firstSeen.keys()) if (!present.has(event)) this.#firstSeen.delete(event);
    const unheard = entries.filter(({ kind }) => kind === "dialing" || kind === "no signal");
    for (const [event, name] of this.#conditions) {
      if (present.has(event) || this.#lastListed.has(event) || unheard.some(({ machine }) => machine.name === name)) {
        continue;
      }
      forgetEvent(event);
      this.#conditions.delete(event);
      this.#handled.delete(event);
    }
  }

  async #consider(entry: RunEntry, { event, theirs, patienceMs, recurs }: Alarm, seenForMs: number): Promise<void> {
    if (this.#handled.has(event) || seenForMs < patienceMs) return;
    this.#handled.add(event);
    const { machine, snapshot, state, health, reason } = entry;
    if (recurs) this.#conditions.set(event, machine.name);
    const read = async (file: "state" | { event: string }): Promise<string | null> => {
      const part = snapshot && await machine.read(snapshot.dir, file, 0, MAX_FILE_BYTES).catch(() => null);
      return part && new TextDecoder().decode(part.bytes);
    };
    const note = theirs && await read({ event: theirs });
    if (note === "") return;
    if (note === STILL_SENDING && seenForMs < PATIENCE_MS.push) return void this.#handled.delete(event);
    if (!claimEvent(event)) return;
    const text = await read("state");
    const isOwn = !machine.remote && (machine.name === null || !snapshot || isInRunsFolder(snapshot.dir));
    this.#notifier.notify({
      run: snapshot ? runHandle(entry) : "",
      title: isQueued(state) ? "The queue" : state ? runTitle(state) : entry.name ?? entry.id,
      machine: isOwn && entry.kind !== "no signal" ? null : machine.name,
      health,
      reason,
      json: entryJson(entry, text && parseState(text).state ? text : state && JSON.stringify(state)),
      event,
      while_noted: recurs,
      record: snapshot &&
        { dir: snapshot.dir, machine: machine.remote && machine.name, board: machine.boardFile ?? null },
      request: health === "blocked" ? state?.requests[0]?.id : null,
    });
  }
}

/** Names a condition alike for a watcher, to which this machine has no name, and for a board. */
function conditionOn({ name, remote, roots }: Machine, condition: string): string {
  return noteName(`on-${!remote && roots.includes(runsFolder()) ? "" : name}:-${condition}`);
}

function offlineEvent(machine: string | null): string {
  return `offline-${machine}`;
}
