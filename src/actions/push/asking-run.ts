import { UserError } from "../../base/os/errors.ts";
import { type LoggedRequest, parseRequestLog } from "../../model/state/requests.ts";
import { Board } from "../../monitor/board.ts";
import { MachineSilent, type RunEntry } from "../../monitor/entry.ts";
import { LocalMachine } from "../../monitor/local-machine.ts";
import { RunMonitor } from "../../monitor/run-monitor.ts";
import type { Push } from "../../store/outbox.ts";
import { isAnswerable } from "../available-actions.ts";
import { answerRun } from "../control/answer.ts";

/** `unknown` is a request that cannot be read now. `open` ones that have reached the run's state are `listed`. */
export type RequestStatus =
  | { kind: "settled" | "unknown" }
  | { kind: "open"; request: LoggedRequest; listed: boolean; answerable: boolean };

/** The run and the one request that a push tells of, on this machine or another. */
export class AskingRun implements AsyncDisposable {
  readonly isRemote: boolean;
  readonly #record: NonNullable<Push["record"]>;
  readonly #target: { id: string; openAtMs: number };
  #board: Board | null = null;
  #monitor: RunMonitor | null = null;

  constructor(record: NonNullable<Push["record"]>, id: string, openAtMs: number) {
    this.isRemote = record.machine !== null;
    this.#record = record;
    this.#target = { id, openAtMs };
  }

  async status(): Promise<RequestStatus> {
    try {
      const entry = await this.#look();
      if (!entry.state || entry.health === "offline") return { kind: "unknown" };
      const log = parseRequestLog(await this.#monitor!.text("requests"));
      const request = log.find(({ id }) => id === this.#target.id);
      const listed = entry.state.requests.some(({ id }) => id === this.#target.id);
      // The log is written before the state, and keeps only the last few that were closed.
      if (!entry.open || (request ? request.how !== null : !listed && log.length > 0)) return { kind: "settled" };
      return request
        ? { kind: "open", request, listed, answerable: isAnswerable(entry, request) }
        : { kind: "unknown" };
    } catch (error) {
      return {
        kind: error instanceof UserError && !(error instanceof MachineSilent) && !this.isRemote ? "settled" : "unknown",
      };
    }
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
