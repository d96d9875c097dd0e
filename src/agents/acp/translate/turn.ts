import { truncateLine } from "../../../base/text/sanitise.ts";
import { asArray, asId, asObject, asString, firstText, isObject, type JsonObject } from "../../../base/json/narrow.ts";
import { resultKind } from "../../../model/state/outcome.ts";
import { BoundedMap } from "../../narrator/bounded-map.ts";
import type { Narrator } from "../../narrator/narrator.ts";
import { isPlanFinished, tellCompaction, tellPlan } from "./stateless-updates.ts";
import { AcpMessages, isStatusText } from "./messages.ts";
import type { AcpConnection } from "./connection.ts";
import { describeRpcError, LOGIN_REQUIRED, REQUEST_CANCELLED } from "./rpc-error.ts";
import type { AcpSession } from "./session.ts";
import { countContext, countTurn } from "./token-count.ts";
import { ToolCalls } from "./tool-calls.ts";

/** Tells the work between a prompt and its end, and how it ended. */
export class AcpTurn {
  readonly #out: Narrator;
  readonly #connection: AcpConnection;
  readonly #session: AcpSession;
  readonly #messages: AcpMessages;
  readonly #tools: ToolCalls;
  readonly #subagentTitles = new BoundedMap<string | null, string>();
  /** `prompted` is a turn that was asked for and has shown no sign of life, so an idle cannot be its end. */
  #phase: "none" | "prompted" | "working" | "ended" = "none";
  /** A denial after which the model has not gone on: ours, one that the agent reports, or one that is likely. */
  #denial: "sent" | "refused" | "unexplained" | null = null;
  #usedTools = false;
  /** The turn ended with `end_turn` and nothing in it, so that words which trail it can still make it a success. */
  #endedEmpty = false;
  #spokeLate = false;
  #background: readonly unknown[] = [];
  #planFinished = false;
  #lastCompaction = "";
  #lastRetry = "";

  constructor(out: Narrator, connection: AcpConnection, session: AcpSession) {
    this.#out = out;
    this.#connection = connection;
    this.#session = session;
    this.#messages = new AcpMessages(out, connection);
    this.#tools = new ToolCalls(out);
  }

  get isUnderWay(): boolean {
    return this.#phase === "prompted" || this.#phase === "working";
  }

  get hasBackgroundWork(): boolean {
    return this.#background.length > 0;
  }

  reset(): void {
    this.#phase = "none";
    this.#background = [];
  }

  prompted(): void {
    this.#begin("prompted");
  }

  /** Begins the turn that protocol 2 confirms, unless a short one is already over. */
  accepted(): void {
    if (this.#phase === "none") this.#begin("prompted");
  }

  cancelRequested(): void {
    if (!this.#tools.cancelling) this.#out.note("cancel requested");
    this.#tools.cancelling = true;
  }

  permissionRequested(id: string | null, params: JsonObject): void {
    if (this.#phase !== "ended") this.#begin("working");
    this.#messages.interrupt();
    this.#out.waiting("permission", this.#tools.permissionRequested(id, params));
  }

  permissionAnswered(id: string | null, result: JsonObject): void {
    if (this.#tools.permissionAnswered(id, result) === "denied") this.#denial = "sent";
  }

  permissionWithdrawn(id: string | null): void {
    this.#tools.settlePermission(id, "withdrawn");
  }

  /** Tells an update. Returns false for a kind that is no part of a turn. */
  onUpdate(kind: string, update: JsonObject, ownSession: boolean): boolean {
    const own = ownSession && !asObject(asObject(update._meta).claudeCode).parentToolUseId;
    if (!this.#messages.isStreaming) this.#session.announce();
    if (/^agent_(message|thought)(_chunk)?$/.test(kind)) this.#onWords(kind, update, own);
    else if (/^tool_call(_update|_content_chunk)?$/.test(kind)) this.#onTool(update);
    else if (/^terminal_(update|output_chunk)$/.test(kind)) this.#tools.terminals.onUpdate(update);
    else if (kind === "subagent_update") this.#onSubagent(update);
    else if (!/^(plan(_update|_removed)?|(state|usage|compaction|session_info)_update)$/.test(kind)) return false;
    else if (!own) return true;
    else if (kind === "state_update") this.#onState(update);
    else if (kind === "usage_update") countContext(update, this.#out.usage);
    else if (kind === "compaction_update") this.#onCompaction(update);
    else if (kind === "session_info_update") this.#onCodexStatus(asObject(asObject(update._meta).codex));
    else this.#onPlan(update);
    return true;
  }

  /** Tells how the turn ended, from the prompt's result or an idle state with a `stopReason`. */
  end(ending: JsonObject): void {
    const reason = asString(ending.stopReason) ?? "";
    const proseError = this.#messages.takeError();
    const stopped = reason === "cancelled" || this.#messages.saidCancelled;
    const cancelled = this.#tools.cancelling;
    const denied = !cancelled && this.#wasCutShortByDenial(reason);
    this.#close(stopped || denied || proseError !== null || reason !== "end_turn");
    const tokens = countTurn(asObject(ending.usage), this.#out.usage, this.#connection, this.#usedTools);

    if (reason === "error") this.#tellFailure(ending.error);
    else if (proseError !== null && reason === "end_turn") this.#out.failed("error", proseError);
    else if (denied) this.#out.failed("denied", "the turn stopped when a permission was denied");
    else if (stopped) this.#out.result("cancelled", { tokens });
    // Other agents' words for success, such as "stop", mean nothing in this protocol.
    else if (reason !== "end_turn" && resultKind(reason) === "success") this.#out.unknownEnding(reason);
    else this.#out.result(reason, { tokens, denied: this.#tools.denials });
    this.#endedEmpty = reason === "end_turn" && this.#out.verdict === "unconfirmed";
  }

  endedWithoutReason(): void {
    const proseError = this.#messages.takeError();
    this.#close(proseError !== null);
    if (proseError !== null) return this.#out.failed("error", proseError);
    this.#out.unconfirmed("it ended its turn without saying how it went");
  }

  fail(error: JsonObject): void {
    const cancelled = error.code === REQUEST_CANCELLED || (this.#tools.cancelling && error.code !== LOGIN_REQUIRED);
    this.#close(true);
    this.#messages.lastWords.clear();
    if (!cancelled) return this.#tellFailure(error);
    this.#out.warning(describeRpcError(error));
    this.#out.result("cancelled");
  }

  outputEnded(): void {
    const proseError = this.#messages.takeError();
    this.#messages.interrupt();
    this.#tools.showAll();
    if (proseError !== null) this.#out.failed("error", proseError);
    else if (this.#endedEmpty && this.#spokeLate) this.#out.result("end_turn");
    // Our client knows more about an agent that left early, and says so itself.
    else if (this.isUnderWay && !this.#connection.hasClient) {
      this.#out.failed("unfinished", "the output ended before the turn did");
    }
  }

  #begin(phase: "prompted" | "working"): void {
    if (!this.isUnderWay) {
      this.#messages.interrupt();
      this.#messages.saidCancelled =
        this.#usedTools =
        this.#endedEmpty =
        this.#spokeLate =
          false;
      this.#denial = null;
      this.#tools.denials = 0;
      // A turn that follows background work without a prompt may have nothing to add to the answer.
      if (phase === "prompted") this.#out.setAnswer("");
    }
    this.#phase = phase;
    this.#out.working();
  }

  #close(cutShort: boolean): void {
    this.#messages.quoteSubagent();
    this.#session.announce();
    this.#tools.endTurn(cutShort, this.#background);
    // Under our client, words that follow belong to this turn; otherwise they may be the next one's.
    if (!this.#connection.hasClient) this.#messages.interrupt();
    this.#messages.saidCancelled = false;
    this.#phase = "ended";
  }

  #wasCutShortByDenial(reason: string): boolean {
    if (reason === "end_turn") return this.#denial === "sent" || this.#denial === "refused";
    // Codex cancels the turn itself. Claude words a cancelled request as refused, but carries on after a real denial.
    return reason === "cancelled" && (this.#denial === "sent" || this.#denial === "unexplained");
  }

  #tellFailure(error: unknown): void {
    if (!isObject(error)) return this.#out.failed("error", error);
    if (error.code !== LOGIN_REQUIRED) return this.#out.failed("error", describeRpcError(error));
    const methods = this.#connection.loginMethods.join(", ");
    const message = truncateLine(describeRpcError({ ...error, code: null }), methods ? 60 : 120);
    this.#out.failed("needs_login", `${message}; log in with the agent itself${methods && `: ${methods}`}`);
  }

  #onWords(kind: string, update: JsonObject, own: boolean): void {
    if (!own) return this.#messages.onSubagentUpdate(kind, update);
    if (isStatusText(update, this.#connection)) return;
    // Agents send text after the end of a turn, which must not take its verdict away.
    if (this.#phase === "ended" && this.#connection.hasClient) {
      if (this.#messages.onLateUpdate(kind, update)) this.#spokeLate = true;
      return;
    }
    if (this.#phase !== "ended") this.#begin("working");
    if (this.#messages.onUpdate(kind, update)) this.#denial = null;
  }

  #onTool(update: JsonObject): void {
    if (this.#tools.begins(update)) {
      this.#begin("working");
      this.#messages.interrupt();
      this.#usedTools = true;
    }
    const result = this.#tools.patch(update);
    if (result === "went-on") this.#denial = null;
    else this.#denial ??= result;
  }

  #onPlan(update: JsonObject): void {
    const finished = isPlanFinished(update);
    // Some agents repeat their plan at the end of a turn, which is no sign that the model went on.
    if (finished && !this.#planFinished) this.#denial = null;
    this.#planFinished = finished;
    tellPlan(update, this.#out);
  }

  #onState(update: JsonObject): void {
    if (Array.isArray(update.background) || update.state === "idle") this.#background = asArray(update.background);
    if (update.state === "running") return this.#begin("working");
    if (update.state === "requires_action") {
      this.#begin("working");
      // Our client is about to hear what the action is.
      if (!this.#connection.hasClient || !this.#tools.anyOpen) {
        this.#out.waiting("input", "the agent needs your action");
      }
    } else if (update.state === "idle") this.#onIdle(update);
    // "unknown" ends nothing and is no work, so the run stalls if nothing follows.
    else if (update.state !== "unknown") this.#out.unhandled(asString(update.state) ?? "?", "acp state");
  }

  #onIdle(update: JsonObject): void {
    const reason = firstText(update.stopReason);
    // A snapshot could repeat an old success, but a turn may well fail or be cancelled before it runs.
    const endedEarly = this.#phase === "prompted" && (reason === "error" || this.#tools.cancelling);
    if (this.#phase !== "working" && !endedEarly) return;
    if (reason === null) this.endedWithoutReason();
    else this.end(update);
  }

  #onSubagent(update: JsonObject): void {
    const id = asId(update.sessionId);
    const title = firstText(update.title, update.description) ?? this.#subagentTitles.get(id) ?? "";
    const state = firstText(asObject(update.state).state, update.state);
    if (state === "idle") this.#subagentTitles.delete(id);
    else this.#subagentTitles.set(id, truncateLine(title, 80));
    if (state === null) return;
    this.#messages.quoteSubagent();
    this.#out.note(`subagent ${truncateLine(state, 20)}: ${truncateLine(title, 80)}`);
  }

  #onCompaction(update: JsonObject): void {
    const key = `${asId(update.compactionId)} ${asString(update.status)}`;
    if (key !== this.#lastCompaction) tellCompaction(update, this.#out);
    this.#lastCompaction = key;
  }

  /** Tells each Codex retry once. It repeats its last error with every status, even after the turn has ended well. */
  #onCodexStatus({ error, threadStatus }: JsonObject): void {
    const { message, additionalDetails, turnId, willRetry } = asObject(error);
    const text = [message, additionalDetails].filter((part) => firstText(part) !== null).join(": ");
    const key = `${asId(turnId)} ${text}`;
    if (willRetry !== true || key === this.#lastRetry || asObject(threadStatus).type === "idle") return;
    this.#lastRetry = key;
    this.#messages.retry(text.replace(/^Reconnecting\.\.\. /, ""));
  }
}
