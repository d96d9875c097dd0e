import { asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { apiMessage } from "../narrator/short-text.ts";

type Failure = { kind: string; message: string };
type Fault = Failure | { unknown: string } | "cancelled";
/** What each of Copilot's words for an ending means. Null is nothing against a success. */
type Meanings = ReadonlyMap<string, Fault | null>;

const incomplete = (message: string): Failure => ({ kind: "incomplete", message });

const ABORTS: Meanings = new Map<string, Fault>([
  ["user_initiated", "cancelled"],
  ["user initiated", "cancelled"],
  ["user_abort", "cancelled"],
  ["remote_command", "cancelled"],
  ["autopilot_credit_limit", incomplete("autopilot ran out of credits (autopilot_credit_limit)")],
]);
const AUTOPILOT_STOPS: Meanings = new Map<string, Fault | null>([
  ["task_complete", null],
  ["aborted", "cancelled"],
  ["error", incomplete("autopilot stopped on an error")],
  ["cap_reached", incomplete("autopilot used up its continuations (cap_reached); see --max-autopilot-continues")],
  ["background_timeout", incomplete("autopilot gave up waiting for background work (background_timeout)")],
]);
const RECEIPTS: Meanings = new Map([
  ["natural", null],
  ["terminal_tool", null],
  ["agent_stop_block_limit", incomplete("a stop hook never accepted the work (agent_stop_block_limit)")],
]);
const FINISHES: Meanings = new Map([
  ["stop", null],
  ["tool_calls", null],
  ["length", { kind: "max_tokens", message: "" }],
  ["content_filter", { kind: "refusal", message: "" }],
]);
const MAX_SUMMARY_LINE = 200;

/** All that speaks against a success so far. */
export interface EndingSigns {
  /** How the turn went wrong. It is told at the end, since the line that names the session is still to come. */
  fault: Fault | null;
  /** Why the task is not complete. Unlike a fault, it stands until a `task_complete` is accepted. */
  unfinished: Fault | null;
  /** What speaks against the model's latest reply. */
  lastReply: Fault | null;
}

export function noSigns(): EndingSigns {
  return { fault: null, unfinished: null, lastReply: null };
}

/** Works out how a Copilot run ended. Its exit code is 0 for most of the ways in which it gives up. */
export class CopilotEnding {
  readonly #out: Narrator;
  readonly #signs: EndingSigns;

  /** `signs` is changed in place, so that a caller can save it. */
  constructor(out: Narrator, signs: EndingSigns = noSigns()) {
    this.#out = out;
    this.#signs = signs;
  }

  /** Takes an event that bears on the ending. Returns false for any other. */
  take(type: string, data: JsonObject): boolean {
    switch (type) {
      case "user.message":
        if (data.agentMode === "autopilot" || data.isAutopilotContinuation === true) {
          this.#signs.unfinished ??= incomplete("autopilot ended without reaching task_complete");
        }
        break;
      case "session.task_complete":
        this.#onTaskComplete(data);
        break;
      case "session.autopilot_stopped":
        this.#signs.fault ??= classify(AUTOPILOT_STOPS, data.reason);
        break;
      case "session.completion_receipt":
        this.#signs.fault ??= classify(RECEIPTS, data.stopReason);
        break;
      case "session_limits_exhausted.requested":
        this.#signs.fault = incomplete("the session's limit on credits was reached");
        break;
      case "session.error":
        this.#signs.fault = { kind: firstText(data.errorType) ?? "error", message: apiMessage(data.message) };
        break;
      case "abort":
        this.#signs.fault = classify(ABORTS, data.reason) ?? "cancelled";
        break;
      default:
        return false;
    }
    return true;
  }

  onReplyEnd(finishReason: unknown): void {
    this.#signs.lastReply = classify(FINISHES, finishReason);
  }

  /** Goes back to work, which shows that an earlier fault was not the end. */
  onStep(): void {
    const fault = this.#signs.fault;
    if (fault !== null && fault !== "cancelled" && "kind" in fault) this.#out.warning(fault.message || fault.kind);
    this.#signs.fault = this.#signs.lastReply = null;
  }

  onResult(exitCode: number, denied: number): void {
    if (exitCode !== 0) this.#signs.fault ??= { kind: "error", message: `exit ${exitCode}` };
    this.#signs.fault ??= this.#signs.unfinished ?? this.#signs.lastReply;
    if (this.#signs.fault === null) this.#out.result("success", { denied });
    else this.tellFault();
  }

  tellFault(): void {
    const fault = this.#signs.fault;
    this.#signs.fault = null;
    if (fault === null) return;
    if (fault === "cancelled") this.#out.result("cancelled");
    else if ("unknown" in fault) this.#out.unknownEnding(fault.unknown);
    else this.#out.failed(fault.kind, fault.message);
  }

  #onTaskComplete(data: JsonObject): void {
    const summary = asString(data.summary) ?? "";
    const outcome = firstText(data.outcome);
    if (data.success === false || outcome === "continue" || outcome === "blocked") {
      const why = firstText(data.reason, summary);
      this.#signs.unfinished = incomplete(
        `task_complete was ${outcome === "blocked" ? outcome : "not accepted"}${why ? `: ${why}` : ""}`,
      );
      return;
    }
    this.#signs.unfinished = outcome === null || outcome === "completed" ? null : { unknown: outcome };
    if (summary.trim() === "") return;
    // The summary is the answer, so one that its own line would cut short is shown whole as well.
    if (summary.trim().includes("\n") || summary.length > MAX_SUMMARY_LINE) this.#out.say(summary);
    this.#out.summary(summary);
    this.#out.setAnswer(summary);
  }
}

function classify(meanings: Meanings, reason: unknown): Fault | null {
  const word = firstText(reason);
  if (word === null) return null;
  const meaning = meanings.get(word);
  return meaning === undefined ? { unknown: word } : meaning;
}
