import { type Answer, type Permission, type Request, RequestLog } from "../../model/state/requests.ts";
import type { Channel, Dialogue } from "../../agents/dialogue.ts";
import type { JsonObject } from "../../base/json/narrow.ts";
import { Worker, type WorkerSpec } from "../../base/processes/worker.ts";
import type { JsonRenderer } from "../../agents/decode/json-renderer.ts";
import type { Narrator } from "../../agents/narrator/narrator.ts";
import { Timer } from "../../base/os/time.ts";
import type { LingerTimer } from "./linger-timer.ts";
import { Requests } from "./requests.ts";

/** How long an agent has to confirm a cancel and leave, before the signals start. */
const CANCEL_PATIENCE_MS = 5000;
const KILL_AFTER_MS = 1000;

/** A started worker, whether or not it is talked to. */
export interface RunningWorker {
  readonly worker: Worker;
  readonly finished: Promise<number>;
  /** Another worker is about to take the place of this one, so its exit is not the end. */
  readonly restarting?: boolean;
  /** Passes on a person's answer, for a worker that can ask. */
  answer?(id: string, answer: Answer): void;
  /** Stops a worker that has outstayed its conversation. */
  linger?(): void;
  /** Stops it as politely as it can be stopped. */
  stop(): void;
}

/** Whether a worker has exited, and none is about to take its place. */
export function isOver({ worker, restarting }: RunningWorker): boolean {
  return worker.exited && !restarting;
}

export interface TwoWaySpec {
  worker: Omit<WorkerSpec, "takesInput">;
  renderer: JsonRenderer;
  dialogue(channel: Channel): Dialogue;
  permission: Permission;
  /** How long the agent may stay once its stdin is closed. */
  graceMs: number;
  /** Times that stay, and calls `linger` at its end. */
  grace: LingerTimer;
  onSent(line: string): void;
  log: RequestLog;
  /** The narrator may have news that no output brought about. */
  onTold(): void;
  /** The agent outstayed the grace period and is being stopped. */
  onLinger(): void;
}

/** A worker that is talked to: joins its process, its dialogue and its requests. */
export class TwoWayWorker implements Channel, RunningWorker {
  readonly out: Narrator;
  readonly requests: Requests;
  readonly finished: Promise<number>;
  readonly #spec: TwoWaySpec;
  readonly #dialogue: Dialogue;
  readonly #cancelTimer = new Timer();
  #worker: Worker;
  #restarting = false;
  #stopping = false;

  constructor(spec: TwoWaySpec) {
    this.#spec = spec;
    this.out = spec.renderer.out;
    this.requests = new Requests(spec.permission, this.out, spec.log);
    this.#worker = this.#spawn();
    this.#dialogue = spec.dialogue(this);
    spec.renderer.listener = (event) => this.#restarting || this.#dialogue.hear(event);
    this.finished = this.#supervise();
  }

  get worker(): Worker {
    return this.#worker;
  }

  get restarting(): boolean {
    return this.#restarting;
  }

  get settled(): boolean {
    return this.#spec.renderer.settled;
  }

  stop(): void {
    this.#stopping = true;
    this.#worker.leaveNothingBehind();
    if (this.#restarting || !this.#dialogue.cancel()) return this.#worker.stop();
    this.#cancelTimer.start(Math.min(CANCEL_PATIENCE_MS, this.#spec.graceMs), () => this.#worker.stop());
    this.#spec.onTold();
  }

  send(message: JsonObject): void {
    const line = `${JSON.stringify(message)}\n`;
    this.#spec.onSent(line);
    this.#worker.send(line);
    this.#spec.renderer.sent(message);
  }

  request(request: Request, respond: (answer: Answer) => void): () => void {
    const id = this.requests.add(request, respond);
    return () => void this.requests.answer(id, { how: "withdrawn" });
  }

  answer(id: string, answer: Answer): void {
    this.requests.answer(id, answer);
    this.#spec.onTold();
  }

  hangUp(): void {
    this.#worker.closeInput();
    queueMicrotask(this.#spec.onTold);
    if (!this.#worker.exited) this.#spec.grace.start();
  }

  linger(): void {
    this.#spec.onLinger();
    this.#worker.stop(KILL_AFTER_MS);
  }

  stayOn(): void {
    this.#spec.grace.cancel();
  }

  restart(): void {
    this.#restarting = true;
    this.#worker.closeInput();
    this.#worker.stop(KILL_AFTER_MS);
  }

  async #supervise(): Promise<number> {
    try {
      while (true) {
        this.#dialogue.open();
        const exit = await this.#worker.finished;
        if (!this.#restarting || this.#stopping) return exit;
        this.#restarting = false;
        this.#worker = this.#spawn();
      }
    } finally {
      this.#spec.grace.cancel();
      this.#cancelTimer.cancel();
      this.#dialogue.close();
    }
  }

  #spawn(): Worker {
    return new Worker({ ...this.#spec.worker, takesInput: true });
  }
}
