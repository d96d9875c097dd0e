import type { Activity, AnswerKind } from "../../model/activity/activity.ts";
import { Narrator } from "../narrator/narrator.ts";
import type { Call, OpenPrompt, TurnState } from "./turn-state.ts";
import { RequestLog } from "../../model/state/requests.ts";

const MAX_OPEN = 256;

/** The moves of an interactive conversation, whichever evidence tells of them. It keeps `talk` up to date. */
export class Turns {
  readonly talk: TurnState;
  readonly out: Narrator;
  /** Set when a turn ends: to its answer, or to null if it has none. */
  answer: string | null | undefined;
  readonly #log: RequestLog;
  #told: Activity[] = [];

  constructor(agent: string, talk: TurnState, log: RequestLog = new RequestLog()) {
    this.out = new Narrator(agent);
    this.#log = log;
    this.talk = talk;
    // A narrator lasts for one hook, so it is first reminded of what earlier ones said.
    if (talk.session !== null) this.out.started({ model: talk.model ?? undefined, session: talk.session });
    for (const { id, name } of talk.calls) this.out.toolStarted(id, name, "");
    this.out.plan(talk.plan);
    this.out.didSomething();
    this.out.take();
  }

  take(): Activity[] {
    return [...this.#told.splice(0), ...this.out.take()];
  }

  /** A line that a narrator has no word for. */
  mark(kind: "think" | "say" | "idle"): void {
    this.#told.push(...this.out.take(), { kind });
  }

  work(): void {
    this.talk.resting = false;
    this.mark("think");
  }

  startCall(call: Call): void {
    this.talk.resting = false;
    this.talk.calls = [...this.talk.calls.slice(1 - MAX_OPEN), call];
    this.out.toolStarted(call.id, call.name, call.arg);
  }

  /** Settles any request about a call, and returns whether the call was open. The caller tells how it ended. */
  closeCall(id: string | null, how: AnswerKind): boolean {
    this.release(({ call }) => call === id || call === null, how);
    const before = this.talk.calls.length;
    this.talk.calls = this.talk.calls.filter((call) => call.id !== id);
    return this.talk.calls.length < before;
  }

  ask(request: Omit<OpenPrompt, "id">, text: string, detail: string = text): void {
    if (this.talk.requests.length >= MAX_OPEN) return;
    const id = `r${++this.talk.asked}`;
    this.talk.resting = false;
    this.talk.requests.push({ id, ...request });
    this.#log.add(id, { kind: request.kind, detail }, Date.now());
    this.out.waiting(request.kind, text);
    this.out.asked(id);
  }

  /** Closes the requests that are meant. */
  release(isMeant: (request: OpenPrompt) => boolean, decision: AnswerKind): void {
    for (const request of this.talk.requests.filter(isMeant)) {
      const how = decision === "allow" && request.kind === "input" ? "reply" : decision;
      this.#log.close(request.id, how, Date.now());
      this.out.answered(request.id, how);
      this.talk.requests = this.talk.requests.filter((each) => each !== request);
    }
  }

  /** Closes what one agent, or with no `owner` every agent, left open. A call that was asked about never ran. */
  abandon(owner?: string | null): void {
    const isMeant = (each: Call | OpenPrompt): boolean => owner === undefined || each.owner === owner;
    for (const { id } of this.talk.calls.filter(isMeant)) {
      const wasRefused = this.talk.requests.some(({ call }) => call === id);
      this.closeCall(id, "deny");
      if (wasRefused) this.out.toolFailed(id, "declined");
      else this.out.toolInterrupted(id);
    }
    this.release(isMeant, "withdrawn");
  }

  /** The person cut the turn short. */
  interrupt(): void {
    this.abandon();
    if (this.talk.inTurn) this.out.result("cancelled");
    this.endTurn();
  }

  /** The session is closing, which cuts short whatever was under way. */
  leave(): void {
    if (this.talk.resting) return;
    this.interrupt();
    this.talk.leftInTurn = true;
  }

  /** The turn is over. A subagent in the background may still be waiting for an answer. */
  endTurn({ markIdle = true } = {}): void {
    const resting = this.talk.requests.length === 0;
    Object.assign(this.talk, { inTurn: false, leftInTurn: false, compacting: false, resting });
    if (markIdle) this.mark("idle");
  }
}
