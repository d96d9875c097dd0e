// Any agent that speaks the Agent Client Protocol, version 1 or 2: JSON-RPC, one message a line.
import { truncateLine } from "../../base/text/sanitise.ts";
import { asId, asNumber, asObject, asString, firstText, isObject, type JsonObject } from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { type Agent, InvalidEvent, type Translator } from "../agent.ts";
import { tellOtherUpdate } from "./translate/stateless-updates.ts";
import { isStatusText } from "./translate/messages.ts";
import { HistoryFilter } from "./translate/history-filter.ts";
import { AcpConnection } from "./translate/connection.ts";
import { describeRpcError, LOGIN_REQUIRED } from "./translate/rpc-error.ts";
import { Progress } from "./translate/progress.ts";
import { AcpSession } from "./translate/session.ts";
import { AcpTurn } from "./translate/turn.ts";
import { acpDialogue, acpGraceMs, defaultAcpPermission } from "./options.ts";
import { PERMISSIONS } from "../../model/state/requests.ts";

const SET_UP = /^session\/(new|load|resume|fork)$/;
const ESSENTIAL = /^(initialize|authenticate|auth\/login|session\/(new|load|resume|fork|prompt))$/;
/** No such method, bad parameters, not found: a refusal of the request itself, not a model that failed. */
const REFUSALS: readonly unknown[] = [-32601, -32602, -32002];

export const acp: Agent = {
  name: "acp",
  reports: { cost: "perhaps", tokens: "perhaps" },
  runningTotals: ["cost_usd"],
  exampleCommand: "gemini --acp",
  dropsDenyMessage: true,
  dialogue: acpDialogue,
  defaultPermission: () => defaultAcpPermission(PERMISSIONS),
  lingerMs: acpGraceMs,
  recognises: (event) => event.jsonrpc === "2.0",
  translator: (out) => new AcpTranslator(out),
};

class AcpTranslator implements Translator {
  readonly #out: Narrator;
  readonly #connection = new AcpConnection();
  readonly #history = new HistoryFilter();
  readonly #progress = new Progress();
  readonly #session: AcpSession;
  readonly #turn: AcpTurn;
  /** An error that may answer the prompt or a setting. Only a turn that follows shows that it was a setting. */
  #pendingError: JsonObject | null = null;

  constructor(out: Narrator) {
    this.#out = out;
    this.#session = new AcpSession(out, this.#connection);
    this.#turn = new AcpTurn(out, this.#connection, this.#session);
  }

  translate(event: JsonObject): void {
    if (typeof event.method === "string") return this.#onCall(event.method, event);
    if (isObject(event.error)) return this.#onError(event.error, this.#connection.takeRequest(event.id));
    if (!("result" in event)) throw new InvalidEvent();
    this.#onResult(asObject(event.result), this.#connection.takeRequest(event.id));
  }

  sent(message: JsonObject): void {
    this.#connection.onSent(message);
    const method = asString(message.method);
    if (method === null) return this.#turn.permissionAnswered(asId(message.id), asObject(message.result));
    if (method === "initialize") this.#out.working();
    else if (method === "session/prompt") this.#turn.prompted();
    else if (method === "session/cancel") this.#turn.cancelRequested();
    else if (SET_UP.test(method)) {
      this.#session.expect(asString(asObject(message.params).sessionId));
      this.#history.begin();
    }
  }

  finish(): void {
    if (this.#pendingError !== null) return this.#turn.fail(this.#pendingError);
    this.#showHeld();
    this.#turn.outputEnded();
  }

  hasBackgroundWork(): boolean {
    return this.#turn.hasBackgroundWork;
  }

  #onCall(method: string, event: JsonObject): void {
    const params = asObject(event.params);
    switch (method) {
      case "session/update":
        return this.#onUpdate(params);
      case "session/request_permission":
        this.#showHeld();
        this.#warnOfPendingError();
        return this.#turn.permissionRequested(asId(event.id), params);
      case "$/cancel_request":
        return this.#turn.permissionWithdrawn(asId(params.requestId));
      case "session/cancel":
        return this.#turn.cancelRequested();
    }
  }

  #onUpdate(params: JsonObject): void {
    const update = asObject(params.update);
    const kind = asString(update.sessionUpdate);
    if (kind === null) throw new InvalidEvent();
    const own = this.#session.owns(asString(params.sessionId));
    if (this.#progress.isWork(kind, update)) this.#out.progressed();
    if (this.#history.hold(kind, params)) return;
    if (own) this.#session.onUpdate(update);
    if (/^(agent_|tool_call|plan)/.test(kind) || update.state === "running") {
      if (!isStatusText(update, this.#connection)) this.#warnOfPendingError();
    }
    if (!this.#turn.onUpdate(kind, update, own)) tellOtherUpdate(kind, update, this.#out);
  }

  #onResult(result: JsonObject, request: JsonObject | null): void {
    const method = asString(request?.method);
    if ("protocolVersion" in result) return this.#onInitialized(result);
    if (method === "session/prompt" || typeof result.stopReason === "string" || "messageId" in result) {
      this.#showHeld();
      this.#warnOfPendingError();
      if (typeof result.stopReason === "string") return this.#turn.end(result);
      if (this.#connection.protocol !== 1) return this.#turn.accepted();
      return this.#turn.endedWithoutReason();
    }
    if (method === null ? !this.#session.isOpen || "sessionId" in result : SET_UP.test(method)) {
      this.#history.end();
      return this.#session.open(result);
    }
    this.#session.onSetting(result, asObject(request?.params));
  }

  #onInitialized(result: JsonObject): void {
    this.#warnOfPendingError();
    const info = asObject(result.info ?? result.agentInfo);
    const name = firstText(info.name);
    this.#connection.onInitialized(result, name);
    this.#session.reset();
    this.#turn.reset();
    this.#history.begin();
    // A restart supersedes the failure of the first attempt.
    this.#out.working();
    const agent = `${truncateLine(name ?? "agent", 40)} ${truncateLine(asString(info.version) ?? "", 20)}`.trim();
    this.#out.note(`acp agent ${agent} (protocol ${asNumber(result.protocolVersion) ?? "?"})`);
  }

  #onError(error: JsonObject, request: JsonObject | null): void {
    this.#warnOfPendingError();
    const method = asString(request?.method);
    const offered = method === "initialize" ? asNumber(asObject(request?.params).protocolVersion) ?? 1 : 1;
    // Our client goes on to offer protocol 1, so the run has not failed.
    if (offered > 1 && error.code !== LOGIN_REQUIRED) {
      return this.#out.note(`the agent refused protocol ${offered}: ${describeRpcError(error)}`);
    }
    const severity = method === null ? this.#guessSeverity(error) : judgeSeverity(method, error);
    if (severity === "pending") this.#pendingError = error;
    else if (severity === "minor") this.#out.warning(`${method ?? "a request"} failed: ${describeRpcError(error)}`);
    else {
      this.#history.end();
      this.#turn.fail(error);
    }
  }

  /** Judges an error whose request is unknown, by its place in the stream. */
  #guessSeverity(error: JsonObject): "fatal" | "minor" | "pending" {
    if (error.code === LOGIN_REQUIRED || !this.#session.isOpen) return "fatal";
    if (this.#connection.hasClient) return "minor";
    if (this.#turn.isUnderWay) return this.#connection.protocol === 2 ? "minor" : "pending";
    const afterTurn = this.#out.verdict !== null;
    return afterTurn && (this.#connection.protocol === 2 || REFUSALS.includes(error.code)) ? "minor" : "pending";
  }

  #warnOfPendingError(): void {
    if (this.#pendingError !== null) this.#out.warning(`a request failed: ${describeRpcError(this.#pendingError)}`);
    this.#pendingError = null;
  }

  /** Shows what was held as history: no session was ever set up in this stream, so it was the work itself. */
  #showHeld(): void {
    for (const params of this.#history.end()) if (!this.#connection.hasClient) this.#onUpdate(params);
  }
}

function judgeSeverity(method: string, error: JsonObject): "fatal" | "minor" {
  return ESSENTIAL.test(method) || (error.code === LOGIN_REQUIRED && method !== "session/close") ? "fatal" : "minor";
}
