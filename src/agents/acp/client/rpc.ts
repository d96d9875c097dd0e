import type * as v1 from "@agentclientprotocol/sdk";
import type * as v2 from "@agentclientprotocol/sdk/experimental/v2";
import { asId, asObject, firstText, type JsonObject } from "../../../base/json/narrow.ts";

type SetOption = "session/set_config_option";
type V1 = v1.AgentRequestParamsByMethod & Record<SetOption, { type?: "boolean" }>;
type V2 = v2.AgentRequestParamsByMethod;

/** A request to the agent. Where both protocols have a method and one form can suit both, it must. */
export type RpcRequest =
  | { [M in keyof V1]: { method: M; params: M extends Exclude<keyof V2, SetOption> ? V1[M] & V2[M] : V1[M] } }[keyof V1]
  | { method: SetOption; params: V2[SetOption] }
  // The SDK no longer has this method, but agents that list `models` still take it.
  | { method: "session/set_model"; params: { sessionId: v1.SessionId; modelId: string } };

type Notifications = v1.AgentNotificationParamsByMethod & v2.AgentNotificationParamsByMethod;
type Responses = v1.ClientRequestResponsesByMethod & v2.ClientRequestResponsesByMethod;

export type Reply = { ok: true; result: JsonObject } | { ok: false; error: JsonObject };

/** The three requests of every conversation keep their ids, so that a stream can be read without the requests. */
const FIXED_IDS: Partial<Record<RpcRequest["method"], number>> = {
  "initialize": 1,
  "session/new": 2,
  "session/resume": 2,
  "session/load": 2,
  "session/prompt": 3,
};

/** Writes JSON-RPC messages, and pairs each response with the request that caused it. */
export class Rpc {
  readonly #send: (message: JsonObject) => void;
  readonly #waiting = new Map<string, { method: string; onReply: (reply: Reply) => void }>();
  #nextId = 4;

  constructor(send: (message: JsonObject) => void) {
    this.#send = send;
  }

  /** The method of the oldest request that has no response yet. */
  get awaited(): string | null {
    return this.#waiting.values().next().value?.method ?? null;
  }

  call({ method, params }: RpcRequest, onReply: (reply: Reply) => void): void {
    const id = FIXED_IDS[method] ?? this.#nextId++;
    this.#waiting.set(String(id), { method, onReply });
    this.#send({ jsonrpc: "2.0", id, method, params });
  }

  notify<M extends keyof Notifications>(method: M, params: Notifications[M]): void {
    this.#send({ jsonrpc: "2.0", method, params });
  }

  answer<M extends keyof Responses>(id: v2.RequestId, result: Responses[NoInfer<M>]): void {
    this.#send({ jsonrpc: "2.0", id, result });
  }

  refuseUnknownMethod(id: v2.RequestId, method: string): void {
    const error: v1.ErrorResponse = { code: -32601, message: `Method not found: ${method}` };
    this.#send({ jsonrpc: "2.0", id, error });
  }

  refuse(id: v2.RequestId, message: string): void {
    const error: v1.ErrorResponse = { code: -32603, message };
    this.#send({ jsonrpc: "2.0", id, error });
  }

  /** Hands a response to the request that awaits it. Any other message is ignored. */
  settle(message: JsonObject): void {
    const id = asId(message.id) ?? "";
    const call = this.#waiting.get(id);
    const failed = message.error !== undefined && message.error !== null;
    if (!call || !(failed || "result" in message)) return;
    this.#waiting.delete(id);
    call.onReply(
      failed ? { ok: false, error: asObject(message.error) } : { ok: true, result: asObject(message.result) },
    );
  }

  /** Forgets the open requests, so that late responses lead to nothing. */
  abandon(): void {
    this.#waiting.clear();
  }
}

/** Says why a request was refused. The cause is often in `data`, under a `message` of only "Internal error". */
export function readRefusalReason({ message, data }: JsonObject): string {
  return firstText(data, asObject(data).details, asObject(data).message, message) ?? "no reason given";
}
