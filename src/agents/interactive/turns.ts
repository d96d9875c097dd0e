import type { Activity, AnswerKind } from "../../model/activity/activity.ts";
import { Narrator } from "../narrator/narrator.ts";
import type { Call, OpenPrompt, Source, TurnState } from "./turn-state.ts";
import { RequestLog } from "../../model/state/requests.ts";
import { plural } from "../../base/text/units.ts";
import type { JsonObject } from "../../base/json/narrow.ts";
import type { UsageLimit } from "../../model/state/usage-limit.ts";

const MAX_OPEN = 256;

/** The moves of an interactive conversation, whichever evidence tells of them. It keeps `talk` up to date. */
export class Turns {
  readonly talk: TurnState;
  readonly out: Narrator;
  /** Set when a turn ends: to its answer, or to null if it has none. */
  answer: string | null | undefined;
  /** The first prompt that `prompted` was told of. */
  prompt: string | null = null;
  /** Where the news that is being told comes from. */
  source: Source = "events";
  /** Whether a request that is made now can be answered from outside. */
  canAnswer = false;
  /** Events that were read rather than sent, and are to be saved with the rest. */
  readonly kept: JsonObject[] = [];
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
    this.out.usage.set(talk.usage);
    this.out.usage.takeChange();
    this.out.take();
  }

  take(): Activity[] {
    this.out.endMessage();
    const usage = this.out.usage.takeChange();
    const told = [...this.#told.splice(0), ...this.out.take()];
    this.talk.usage = this.out.usage.totals;
    // Prose must follow a tag line, since an earlier writer may have left the display in its reasoning.
    if (told[0]?.kind === "text") told.unshift({ kind: "say" });
    if (told.length > 0 && this.source !== this.talk.source) {
      told.unshift({ kind: "fact", facts: { source: this.talk.source = this.source } });
    }
    return usage ? [...told, { kind: "usage", usage }] : told;
  }

  /** Names the session and the model, as far as they are known. */
  identify(session: string | null, model: string | null = null): void {
    this.talk.session = session ?? this.talk.session;
    this.talk.model = model ?? this.talk.model;
    if (this.talk.session !== null) {
      this.out.started({ model: this.talk.model ?? undefined, session: this.talk.session });
    }
  }

  /** It has taken a prompt. `text` is null where the agent does not say what it was. */
  prompted(text: string | null): void {
    this.talk.prompts++;
    this.talk.inTurn = true;
    this.talk.awaitedTask = null;
    this.prompt ??= text;
    if (text !== null) this.out.note(`prompt: ${text}`);
    this.work();
  }

  /** A whole message from the agent. */
  say(text: string): void {
    this.mark("say");
    this.out.say(text);
  }

  /** The turn has ended well, with this answer, which has been said already. */
  finish(answer: string | null): void {
    this.abandon(null);
    this.out.result("success");
    this.answer = answer?.trim() ? answer : null;
    this.talk.awaitedTask = null;
    this.endTurn();
  }

  /** The turn has failed, and the agent waits for a prompt. */
  fail(cause: unknown, subtype = "api_error", limit?: UsageLimit): void {
    this.abandon(null);
    this.out.failed(subtype, cause, limit);
    this.answer = null;
    this.talk.awaitedTask = null;
    this.endTurn({ markIdle: false });
  }

  /** What it last reported no longer holds, and nothing has taken its place. */
  loseTrack(why: string): void {
    this.source = "none";
    if (this.talk.source === "none") return;
    this.release(() => true, "withdrawn");
    this.out.note(why);
  }

  /** A line that a narrator has no word for. */
  mark(kind: "think" | "say" | "idle"): void {
    this.#told.push(...this.out.take(), { kind });
  }

  work(): void {
    Object.assign(this.talk, { resting: false, stopping: false });
    this.mark("think");
  }

  startCall(call: Call): void {
    this.talk.resting = false;
    this.talk.stopping &&= call.owner !== null;
    this.talk.calls = [...this.talk.calls.slice(1 - MAX_OPEN), call];
    this.out.toolStarted(call.id, call.name, call.arg);
  }

  /** Settles any request about a call, and returns whether the call was open. The caller tells how it ended. */
  closeCall(id: string | null, how: AnswerKind): boolean {
    const closed = this.talk.calls.find((call) => call.id === id);
    const open = this.talk.calls = this.talk.calls.filter((call) => call !== closed);
    // Another call's ending answers nothing.
    const isSettled = ({ call, among = [], owner, seenIn }: OpenPrompt): boolean =>
      call !== null
        ? call === id
        : among.length > 0
        ? !open.some((each) => among.includes(each.id))
        : !seenIn && closed?.owner === owner;
    this.release(isSettled, how);
    return closed !== undefined;
  }

  /** It waits for a person. `text` is one line, and `detail` all that is asked. */
  ask(request: Pick<OpenPrompt, "kind"> & Partial<OpenPrompt>, text: string, detail: string = text): void {
    if (this.talk.requests.length >= MAX_OPEN) return;
    const id = `r${++this.talk.asked}`;
    this.talk.resting = false;
    if (this.talk.awaitedTask) this.talk.awaitedTask.readyMs = null;
    const terminalOnly = request.terminalOnly || !this.canAnswer || undefined;
    this.talk.requests.push({ call: null, owner: null, command: null, bystanders: [], ...request, id, terminalOnly });
    for (const call of this.talk.calls) call.wasAsked ||= call.id === request.call;
    this.#log.add(id, { kind: request.kind, detail }, Date.now());
    this.out.waiting(request.kind, text);
    this.out.asked(id);
    if (terminalOnly) this.#told.push(...this.out.take(), { kind: "fact", facts: { terminal_only: id } });
  }

  /** Closes the requests that are meant. Give `withdrawn` where it is not known how they were answered. */
  release(isMeant: (request: OpenPrompt) => boolean, decision: AnswerKind): void {
    for (const request of this.talk.requests.filter(isMeant)) {
      const guess = decision === "withdrawn" ? request.sent ?? decision : decision;
      const how = guess === "allow" && request.kind === "input" ? "reply" : guess;
      this.#log.close(request.id, how, Date.now());
      this.out.answered(request.id, how);
      this.talk.requests = this.talk.requests.filter((each) => each !== request);
    }
  }

  /** Raises a request that no event told of. */
  askSeen(seenIn: NonNullable<OpenPrompt["seenIn"]>, kind: OpenPrompt["kind"], text: string, detail?: string): void {
    this.ask({ kind, seenIn, terminalOnly: true }, text, detail);
  }

  /** Closes such requests, now that they are no longer seen. */
  releaseSeen(seenIn: NonNullable<OpenPrompt["seenIn"]>): void {
    if (!this.talk.requests.some((request) => request.seenIn === seenIn)) return;
    this.release((request) => request.seenIn === seenIn, "withdrawn");
    if (this.talk.inTurn) this.mark("think");
    else if (!this.talk.stopping) this.endTurn();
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
    if (this.talk.inTurn && !this.talk.stopping) {
      this.out.result("cancelled");
      this.answer = null;
    }
    this.endTurn();
  }

  /** The session is closing, which cuts short whatever was under way. */
  leave(): void {
    const { resting, stopping, helpers } = this.talk;
    this.talk.helpers = [];
    if (resting) return;
    if (stopping && helpers.length === 0) return this.endTurn();
    this.interrupt();
    this.talk.leftInTurn = true;
  }

  /** The turn is over. The agent is idle only once it has taken its task, and no subagent works or waits for an answer. */
  endTurn({ markIdle = true } = {}): void {
    const { requests, helpers, awaitedTask } = this.talk;
    const resting = requests.length === 0 && (helpers.length === 0 || !markIdle);
    Object.assign(this.talk, { inTurn: false, leftInTurn: false, stopping: false, compacting: false, resting });
    if (markIdle && helpers.length > 0) this.out.step(`waiting for ${plural(helpers.length, "subagent")}`);
    else if (markIdle && awaitedTask) {
      if (this.source !== "none" && this.source !== "screen") awaitedTask.readyMs ??= Date.now();
      this.out.step("starting on its task");
    } else if (markIdle) this.mark("idle");
  }
}
