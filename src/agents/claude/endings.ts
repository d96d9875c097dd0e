import {
  asArray,
  asNumber,
  asString,
  compactJson,
  firstText,
  isTooDeep,
  type JsonObject,
} from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { toolDetail } from "../narrator/short-text.ts";
import { RESULT_SUBTYPES, TERMINAL_REASONS } from "./catalogue.ts";
import { limitInError } from "../narrator/limit-text.ts";

/** What the turn's earlier events add to its result. */
export interface TurnFacts {
  apiError: string | null;
  /** The words with which a hook stopped it. */
  stopCause: string | null;
  /** Why a part of the job is known to be missing. */
  lostHelper: string | null;
}

const REMEMBERED_TEXTS = 8;
const CUT_SHORT: unknown[] = ["refusal", "max_tokens", "model_context_window_exceeded"];

/** Turns Claude's `result` events into verdicts and answers. */
export class Endings {
  readonly #out: Narrator;
  /** With a background subagent, a result can repeat a message that is no longer the last. */
  readonly #recentTexts: string[] = [];
  #denied = 0;
  #hasWorked = false;
  #compacted = false;
  #resetsMs: number | null = null;

  constructor(out: Narrator) {
    this.#out = out;
  }

  onText(text: string): void {
    if (this.#recentTexts.push(text.trim()) > REMEMBERED_TEXTS) this.#recentTexts.shift();
  }

  /** `/compact` is a whole job, though it takes no turn and says nothing. */
  onCompacted(): void {
    this.#hasWorked = true;
    this.#compacted = true;
  }

  /** A rejection alone is no failure, since Claude may go on with paid overage. */
  onRateLimit({ status, resetsAt }: JsonObject): void {
    const seconds = status === "rejected" ? asNumber(resetsAt) : null;
    this.#resetsMs = seconds && seconds * 1000;
  }

  onResult(event: JsonObject, { apiError, stopCause, lostHelper }: TurnFacts): void {
    const subtype = asString(event.subtype) ?? "success";
    const reason = asString(event.terminal_reason) ?? "completed";
    const ending = TERMINAL_REASONS.get(reason);
    this.#denied += asArray(event.permission_denials).length;
    const figures = { durationMs: event.duration_ms, turns: event.num_turns, denied: this.#denied };

    if (ending === "cancelled") return this.#out.result("cancelled", figures);
    // `subtype` says "success" even after a 401, or when a hook has stopped the turn.
    if (event.is_error || ending === "failed" || RESULT_SUBTYPES.get(subtype) === "failed" || /^error/.test(subtype)) {
      const kind = subtype !== "success" ? subtype : reason === "completed" ? "error" : reason;
      const cause = stopCause ?? firstText(event.result) ?? event.errors ?? apiError;
      const isLimit = event.api_error_status === 429 || event.api_error_type === "rate_limit_error";
      const told = stopCause === null ? limitInError(kind, cause) : null;
      return this.#out.failed(
        kind,
        cause,
        isLimit || told ? { resetsMs: this.#resetsMs ?? told?.resetsMs ?? null } : null,
      );
    }
    if (subtype !== "success") return this.#out.unknownEnding(subtype);
    if (ending !== "success") return this.#out.unknownEnding(reason);
    if (CUT_SHORT.includes(event.stop_reason)) return this.#out.failed(event.stop_reason as string, event.result);

    // A slash command takes no turn either. Otherwise the text is Claude's excuse, and not an answer.
    if (event.num_turns === 0 && (stopCause !== null || !(this.#hasWorked || firstText(event.local_command)))) {
      const excuse = toolDetail(stopCause ?? event.result).trim();
      return this.#out.unconfirmed(`the model was never asked${excuse && `: ${excuse}`}`);
    }
    if (event.num_turns === 0 && this.#compacted) this.#out.didSomething();
    this.#hasWorked = true;
    this.#tellAnswer(event);
    if (lostHelper !== null) this.#out.unconfirmed(lostHelper);
    else this.#out.result("success", figures);
  }

  #tellAnswer({ result, structured_output: data }: JsonObject): void {
    const answer = asString(result)?.trim() ? result as string : structuredAnswer(data);
    if (answer === "") return;
    if (!this.#recentTexts.includes(answer.trim())) this.#out.say(answer);
    this.#out.setAnswer(answer);
  }
}

/** The answer of a run with `--json-schema`, or "" when there is none. */
function structuredAnswer(data: unknown): string {
  if (data === undefined || data === null) return "";
  return isTooDeep(data) ? compactJson(data) : JSON.stringify(data);
}
