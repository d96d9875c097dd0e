import type { Activity, AnswerKind } from "../model/activity/activity.ts";
import { Narrator } from "./narrator/narrator.ts";
import type { PlanItem } from "./narrator/plan.ts";

export interface Call {
  id: string;
  name: string;
  arg: string;
  /** The subagent that made it. */
  owner: string | null;
}

export interface OpenPrompt {
  id: string;
  /** The id of the call that it is about, where that is known. */
  call: string | null;
  owner: string | null;
  kind: "permission" | "input";
  /** The shell command that approval would start, and the agent's children from before the request. */
  command: string | null;
  bystanders: number[];
}

/** All that is known of an interactive conversation beyond its state. */
export interface TurnState {
  session: string | null;
  model: string | null;
  /** Whether a prompt is being answered. */
  inTurn: boolean;
  /** Whether the agent has nothing under way: it is idle, or its turn failed. */
  resting: boolean;
  compacting: boolean;
  /** This turn's prompt id, and the one before. */
  prompt: string | null;
  earlierPrompt: string | null;
  calls: Call[];
  requests: OpenPrompt[];
  asked: number;
  plan: (PlanItem & { id: string })[];
  /** `offset` is how much of it has been read, or is too old to matter. */
  transcript: { path: string; offset: number } | null;
}

export function newTurnState(): TurnState {
  return {
    ...{ session: null, model: null, prompt: null, earlierPrompt: null, transcript: null },
    ...{ inTurn: false, resting: true, compacting: false, calls: [], requests: [], asked: 0, plan: [] },
  };
}

const MAX_OPEN = 256;

/** The moves of an interactive conversation, whichever evidence tells of them. It keeps `talk` up to date. */
export class Turns {
  readonly talk: TurnState;
  readonly out: Narrator = new Narrator("claude");
  #told: Activity[] = [];

  constructor(talk: TurnState) {
    this.talk = talk;
    // A narrator lasts for one hook, so it is first reminded of what earlier ones said.
    if (talk.session !== null) this.out.started({ model: talk.model ?? undefined, session: talk.session });
    for (const { id, name } of talk.calls) this.out.toolStarted(id, name, "");
    this.out.plan(talk.plan);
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

  ask(request: Omit<OpenPrompt, "id">, text: string): void {
    if (this.talk.requests.length >= MAX_OPEN) return;
    const id = `r${++this.talk.asked}`;
    this.talk.resting = false;
    this.talk.requests.push({ id, ...request });
    this.out.waiting(request.kind, text);
    this.out.asked(id);
  }

  release(which: (request: OpenPrompt) => boolean, how: AnswerKind): void {
    for (const { id, kind } of this.talk.requests.filter(which)) {
      this.out.answered(id, how === "allow" && kind === "input" ? "reply" : how);
    }
    this.talk.requests = this.talk.requests.filter((request) => !which(request));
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
    this.rest();
  }

  /** The turn is over. A subagent in the background may still be waiting for an answer. */
  rest(quietly = false): void {
    Object.assign(this.talk, { inTurn: false, compacting: false, resting: this.talk.requests.length === 0 });
    if (!quietly) this.mark("idle");
  }
}
