import { UserError } from "../../base/os/errors.ts";
import { type LoggedRequest, parseRequestLog } from "../../model/state/requests.ts";
import { Board } from "../../monitor/board.ts";
import { MachineSilent, type RunEntry } from "../../monitor/entry.ts";
import { LocalMachine } from "../../monitor/local-machine.ts";
import { RunMonitor } from "../../monitor/run-monitor.ts";
import type { Push } from "../../store/outbox.ts";
import { Notifier } from "../../recorder/notify/notifier.ts";
import { AlarmAnnouncer } from "../announce-alarms.ts";
import { isAnswerable } from "../available-actions.ts";
import { answerRun } from "../control/answer.ts";

/** How another machine says that the one folder it was asked about, the record, is not there. */
const NO_FOLDER = "no runs folder";

/** `unknown` is a request that cannot be read now. `open` ones that have reached the run's state are `listed`. */
export type RequestStatus =
  | { kind: "settled" | "unknown" }
  | { kind: "open"; request: LoggedRequest; listed: boolean; answerable: boolean };

/** The run and the one request that a push tells of, on this machine or another. */
export class AskingRun implements AsyncDisposable {
  /** How often to see whether the request was settled some other way. */
  readonly lookEveryMs: number;
  readonly #record: NonNullable<Push["record"]>;
  readonly #target: { id: string; openAtMs: number };
  #board: Board | null = null;
  #monitor: RunMonitor | null = null;

  constructor(record: NonNullable<Push["record"]>, id: string, openAtMs: number) {
    this.lookEveryMs = record.machine === null ? 1000 : 10_000;
    this.#record = record;
    this.#target = { id, openAtMs };
  }

  async status(): Promise<RequestStatus> {
    try {
      const entry = await this.#look();
      // A record that has gone looks like a silent machine, until it is opened afresh.
      if (entry.health === "offline") this.#monitor = null;
      if (!entry.state || entry.health === "offline") return { kind: "unknown" };
      if (!entry.open) return { kind: "settled" };
      const log = parseRequestLog(await this.#monitor!.text("requests"));
      const request = log.find(({ id }) => id === this.#target.id);
      const listed = entry.state.requests.some(({ id }) => id === this.#target.id);
      // The log is written before the state, and keeps only the last few that were closed.
      if (request ? request.how !== null : !listed && log.length > 0) return { kind: "settled" };
      return request
        ? { kind: "open", request, listed, answerable: isAnswerable(entry, request) }
        : { kind: "unknown" };
    } catch (error) {
      // Once its machine has been reached, the only other complaint is that the record has gone.
      const isGone = error instanceof UserError && !(error instanceof MachineSilent) &&
        (this.#monitor !== null || error.message.includes(NO_FOLDER));
      return { kind: isGone ? "settled" : "unknown" };
    }
  }

  /** A push that only went away would look like a request that was answered. */
  async tellIfCrashed(): Promise<void> {
    const entry = await this.#look().catch(() => null);
    if (entry?.health !== "crashed") return;
    const notifier = new Notifier();
    await new AlarmAnnouncer(notifier).announceCrashes([entry]);
    await notifier.settle();
  }

  /** Throws a refusal. */
  async answer(how: "allow" | "deny"): Promise<void> {
    await answerRun(await this.#look(), how === "allow" ? { how } : { how, message: null }, this.#target);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#monitor?.[Symbol.asyncDispose]();
    await this.#board?.close();
  }

  async #look(): Promise<RunEntry> {
    const { dir, machine, board } = this.#record;
    this.#monitor ??= machine === null
      ? new RunMonitor(new LocalMachine([dir]))
      : await (this.#board ??= new Board(board ?? undefined)).openRun(machine, dir);
    return await this.#monitor.look();
  }
}
