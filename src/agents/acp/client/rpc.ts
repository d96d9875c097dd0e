import { asId, asObject, firstText, type JsonObject } from "../../../base/json/narrow.ts";

export const METHOD_NOT_FOUND = -32601;

export type Reply = { ok: true; result: JsonObject } | { ok: false; error: JsonObject };

/** The three requests of every conversation keep their ids, so that a stream can be read without our side of it. */
const FIXED_IDS: Readonly<Record<string, number>> = {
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

  call(method: string, params: JsonObject, onReply: (reply: Reply) => void): void {
    const id = FIXED_IDS[method] ?? this.#nextId++;
    this.#waiting.set(String(id), { method, onReply });
    this.#send({ jsonrpc: "2.0", id, method, params });
  }

  notify(method: string, params: JsonObject): void {
    this.#send({ jsonrpc: "2.0", method, params });
  }

  answer(id: unknown, result: JsonObject): void {
    this.#send({ jsonrpc: "2.0", id, result });
  }

  refuse(id: unknown, code: number, message: string): void {
    this.#send({ jsonrpc: "2.0", id, error: { code, message } });
  }

  /** Ignores whatever is not the response to an open request. */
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

  /** Responses that are still to come will lead to nothing. */
  abandon(): void {
    this.#waiting.clear();
  }
}

/** The cause is often in `data`, under a `message` that says only "Internal error". */
export function reasonGiven({ message, data }: JsonObject): string {
  return firstText(data, asObject(data).details, asObject(data).message, message) ?? "no reason given";
}
