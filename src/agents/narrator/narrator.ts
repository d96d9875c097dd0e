import { editFacts } from "./edits.ts";
import type { Activity, AnswerKind, Usage } from "../../model/activity/activity.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { resultKind } from "../../model/state/outcome.ts";
import { BoundedMap } from "./bounded-map.ts";
import { LastMessage } from "./last-message.ts";
import { PlanDiffer, type PlanItem } from "./plan.ts";
import { Prose } from "./prose.ts";
import { toolDetail, toolName, word } from "./short-text.ts";
import { StandingVerdict } from "./standing-verdict.ts";
import { describeTurn, KNOWN_FAILURES, type TurnFigures, type Verdict } from "./verdict.ts";
import { UsageMeter } from "./usage-meter.ts";
import { factSentence, remark } from "../../model/activity/facts.ts";
import { limitFact, limitWait, type UsageLimit } from "../../model/state/usage-limit.ts";
import { limitInError } from "./limit-text.ts";

export type WaitReason = "permission" | "input" | "retry" | "retrying" | "summarization" | "compacting";

const MAX_OPEN_TOOLS = 4096;
const MAX_UNHANDLED_TYPES = 64;

/**
 * What every adapter talks to. It turns what it is told into activities, cleaned, shortened and in order, so that an
 * adapter only has to say what each of its agent's events means.
 */
export class Narrator {
  readonly usage: UsageMeter;
  /** The name on the start line. */
  agent: string;
  /** Stands in for a session id that the agent has not told yet. */
  knownSession: string | null = null;
  usageAtOnce = false;
  readonly #prose = new Prose();
  readonly #plan = new PlanDiffer();
  readonly #message = new LastMessage();
  readonly #verdict = new StandingVerdict();
  readonly #tools = new BoundedMap<string, { name: string; shown: boolean }>(MAX_OPEN_TOOLS);
  readonly #unhandled = new Set<string>();
  #out: Activity[] = [];
  #lastStart = "";
  #didSomething = false;
  #progressed = false;
  #denials = 0;

  constructor(agent: string, earlierUsage?: Usage) {
    this.agent = agent;
    this.usage = new UsageMeter(earlierUsage);
  }

  /** The activities told since the last call. */
  take(): Activity[] {
    if (this.usageAtOnce) this.#tellUsage();
    const batch = this.#out;
    this.#out = [];
    return batch;
  }

  /** The last message of a turn that succeeded, as the agent wrote it. */
  get answer(): string | null {
    return this.verdict === "success" ? this.#message.text : null;
  }

  /** The verdict that stands: null before the first, and again once the agent has gone back to work. */
  get verdict(): Verdict | null {
    return this.#verdict.current;
  }

  /** Leave `model` out when the agent never names one here; pass null when it should have and did not. */
  started({ model, session }: { model?: string | null; session: string | null }): void {
    this.working();
    const start = {
      kind: "start",
      agent: this.agent,
      model: model === undefined ? null : truncateLine(model ?? "", 40).trim() || "?",
      session: word(session ?? this.knownSession, 400) || "?",
    } as const;
    const key = `${start.agent} ${start.model} ${start.session}`;
    if (key !== this.#lastStart) this.#tell(start);
    this.#lastStart = key;
  }

  /** A turn is under way, so an earlier verdict no longer speaks for the run. */
  working(): void {
    this.#verdict.withdraw();
  }

  /** The turn has achieved something that shows as no message, tool or plan, so that it can be a success. */
  didSomething(): void {
    this.#didSomething = true;
  }

  /** An event that shows nothing is still real work: a tool's output, say, or hidden reasoning. A timer's is not. */
  progressed(): void {
    this.#progressed = true;
  }

  /** Whether `progressed` was called since the last time that this was. */
  takeProgress(): boolean {
    const progressed = this.#progressed;
    this.#progressed = false;
    return progressed;
  }

  /** A whole message. */
  say(text: string): void {
    this.endMessage();
    this.sayMore(text);
    this.endMessage();
  }

  /** The next piece of a message that is streaming. */
  sayMore(piece: string): void {
    if (this.#message.add(piece)) this.didSomething();
    this.#prose.write("say", piece, this.#out);
  }

  /** Prose that cannot be the run's answer, such as a subagent's. */
  quote(text: string): void {
    this.#whole("say", text);
  }

  think(text: string): void {
    this.#whole("think", text);
  }

  thinkMore(piece: string): void {
    this.#prose.write("think", piece, this.#out);
  }

  endMessage(): void {
    this.#prose.endMessage(this.#out);
    this.#message.end();
  }

  /** Names the final answer without showing it, for agents that repeat it in their verdict. */
  setAnswer(text: string): void {
    if (text.trim() !== "") this.didSomething();
    this.#message.replace(text);
  }

  /** `arg` is the tool's input in a few words, usually from `toolArg`. */
  toolStarted(id: string | null, name: unknown, arg: string): void {
    this.#open(id, name, true);
    // What was said before a tool call was commentary, not the answer.
    this.setAnswer("");
    this.#tellUsage();
    this.#tell({ kind: "tool", name: toolName(name), arg: truncateLine(arg, 83) });
  }

  /** A call that shows only if it fails, such as one that updates the plan. */
  quietToolStarted(id: string | null, name: unknown): void {
    this.#open(id, name, false);
    this.endMessage();
  }

  isToolOpen(id: string | null): boolean {
    return this.#tools.has(id ?? "");
  }

  /** `edited` is for an edit whose line does not name all of its files. */
  toolSucceeded(id: string | null, edited: readonly string[] = []): void {
    const { name, shown } = this.#close(id);
    if (shown) this.#tell({ kind: "done", name });
    if (edited.length > 0) editFacts(edited).forEach((fact) => this.#tell(fact));
  }

  toolFailed(id: string | null, result: unknown): void {
    this.#tell({ kind: "error", text: `${this.#close(id).name}: ${toolDetail(result).trim() || "failed"}` });
  }

  /** A call that was cut off has neither failed nor succeeded. */
  toolInterrupted(id: string | null): void {
    this.#tell(factSentence("interrupted", this.#close(id).name));
  }

  /** The whole plan as it now stands. An empty list changes nothing. */
  plan(items: readonly PlanItem[]): void {
    if (items.length > 0) this.didSomething();
    for (const change of this.#plan.replace(items)) this.#tell(change);
  }

  planRemoved(): void {
    for (const change of this.#plan.remove()) this.#tell(change);
  }

  step(text: string): void {
    if (text.trim() !== "") this.#tell({ kind: "step", text: truncateLine(text, 120) });
  }

  summary(text: string): void {
    if (text.trim() !== "") this.#tell(factSentence("summary", truncateLine(text, 200)));
  }

  waiting(reason: WaitReason, text: string): void {
    this.#tell({ kind: "wait", reason, text: truncateLine(text, 240) });
  }

  /** Follows the `waiting` of a request that the recorder must answer. */
  asked(id: string): void {
    this.#tell({ kind: "asked", id: word(id, 120) || "?" });
  }

  answered(id: string, how: AnswerKind): void {
    this.#tell({ kind: "answered", id: word(id, 120) || "?", how });
  }

  /** Counts a call that was refused, for a headless agent whose verdict gives no total. */
  denied(): void {
    this.#tell({ kind: "fact", facts: { denials: String(++this.#denials) } });
  }

  note(text: string): void {
    this.#tell(remark("note", text));
  }

  warning(text: string): void {
    this.#tell(remark("warn", text));
  }

  /** A fault that belongs to no tool and does not end the turn. */
  error(text: string): void {
    this.#tell(remark("error", text));
  }

  unhandled(type: string, what = `${this.agent} event type`): void {
    const text = `unhandled ${what}: ${truncateLine(type, 40)}`;
    if (this.#unhandled.has(text) || this.#unhandled.size >= MAX_UNHANDLED_TYPES) return;
    this.#unhandled.add(text);
    this.note(text);
  }

  /** The agent's word for how its turn ended: `success`, `end_turn`, `cancelled`, `max_tokens`, … */
  result(subtype: string, figures: TurnFigures = {}): void {
    const said = word(subtype, 40) || "unknown";
    const kind = resultKind(said);
    if (kind === "success" && !this.#didSomething) return this.unconfirmed("its turn ended with nothing said or done");
    if (kind === "error" && !KNOWN_FAILURES.test(said)) return this.unknownEnding(said);
    this.#conclude(kind, { kind: "result", subtype: said, tail: describeTurn(figures) });
  }

  /** A turn that is over, but not known to have succeeded or failed. */
  unconfirmed(cause: string): void {
    this.#conclude("unconfirmed", factSentence("unconfirmed", truncateLine(cause, 200)));
  }

  /** A turn that ended for a reason that the adapter has not classified. */
  unknownEnding(reason: string): void {
    this.unconfirmed(`it ended with "${truncateLine(reason, 80)}", which agent-stream does not know`);
  }

  /** Work that the agent left running was killed. It does not change the verdict. */
  cutOff(what: string): void {
    this.#tell(factSentence("cut_off", truncateLine(what, 160)));
  }

  /** Says that the totals are known to be partial. */
  usageLacks(what: string): void {
    this.#tell(factSentence("usage_lacks", truncateLine(what, 80)));
  }

  /** A turn that failed, whatever the agent's exit status will be. Without `limit`, the cause's words tell of one. */
  failed(subtype: string, cause: unknown = null, limit: UsageLimit | null = limitInError(subtype, cause)): void {
    const detail = toolDetail(cause).trim();
    const said = word(subtype, 40).replaceAll(":", "_") || "error";
    this.#conclude("error", factSentence("failure", `${said}${detail && `: ${detail}`}`));
    if (limit) this.#tell(limitFact(limit));
  }

  /** The agent itself sleeps through a usage limit, and will try again at that time. */
  sleepsOutLimit(text: string, resetsMs: number): void {
    for (const line of limitWait(truncateLine(text, 240), resetsMs - Date.now())) this.#tell(line);
    this.#tell(limitFact({ resetsMs }));
  }

  /**
   * The verdict if nothing more follows, for an agent that has no closing event. It stands like any other, so a worker
   * that hangs now is stopped, but it is shown only when the output ends, and `working` withdraws it without a trace.
   */
  implyResult(subtype: string, cause: unknown = null): void {
    this.endMessage();
    this.#tellUsage();
    this.#verdict.implied = { subtype, cause };
  }

  /** Shows the implied verdict, if one stands. */
  confirmResult(): void {
    if (!this.#verdict.implied) return;
    const { subtype, cause } = this.#verdict.implied;
    if (resultKind(subtype) === "error") this.failed(subtype, cause);
    else this.result(subtype);
  }

  /** The stream is over. A success from an earlier turn must not speak for a later one that never ended. */
  finish(): void {
    this.confirmResult();
    this.endMessage();
    this.#tellUsage();
    if (this.#verdict.isWithdrawnSuccess) this.failed("unfinished", "the output ended in the middle of a later turn");
  }

  #whole(voice: "say" | "think", text: string): void {
    if (text.trim() === "") return;
    this.#prose.endMessage(this.#out);
    this.#prose.write(voice, text, this.#out);
    this.#prose.endMessage(this.#out);
  }

  #conclude(verdict: Verdict, line: Activity): void {
    this.endMessage();
    this.#tellUsage();
    this.#tell(line);
    this.#verdict.give(verdict);
  }

  #open(id: string | null, name: unknown, shown: boolean): void {
    this.working();
    this.didSomething();
    this.#tools.set(id ?? "", { name: toolName(name), shown });
  }

  #close(id: string | null): { name: string; shown: boolean } {
    const tool = this.#tools.get(id ?? "") ?? { name: "tool", shown: true };
    this.#tools.delete(id ?? "");
    return tool;
  }

  /** Usage waits for a break in the prose, since a tag line would cut a streaming sentence in two. */
  #tellUsage(): void {
    const usage = this.usage.takeChange();
    if (usage) this.#tell({ kind: "usage", usage });
  }

  #tell(activity: Activity): void {
    this.#prose.interrupt(this.#out);
    this.#out.push(activity);
  }
}
