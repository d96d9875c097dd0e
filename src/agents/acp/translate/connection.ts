import { asArray, asId, asNumber, asObject, firstText, type JsonObject } from "../../../base/json/narrow.ts";

const DIALECTS = ["copilot", "cursor", "gemini", "opencode"] as const;

/** What is known of the two ends: what the agent said of itself, and what our client has asked of it. */
export class AcpConnection {
  protocol: number | null = null;
  /** What the agent calls itself. */
  name: string | null = null;
  /** The agents whose habits cannot be told from the shape of a message alone. */
  dialect: typeof DIALECTS[number] | null = null;
  loginMethods: string[] = [];
  /** False for a stream that is only being read, which shows none of the client's messages. */
  hasClient = false;
  readonly #unanswered = new Map<string | null, JsonObject>();

  onInitialized(result: JsonObject, name: string | null): void {
    this.name = name;
    this.protocol = asNumber(result.protocolVersion);
    this.dialect = DIALECTS.find((dialect) => name?.toLowerCase().includes(dialect)) ?? null;
    this.loginMethods = asArray(result.authMethods).map(asObject)
      .flatMap((method) => firstText(method.name, method.methodId, method.id) ?? []);
  }

  /** Cursor need not give its name. */
  get mayBeCursor(): boolean {
    return this.dialect === "cursor" || this.name === null || this.loginMethods.some((each) => /cursor/i.test(each));
  }

  onSent(message: JsonObject): void {
    this.hasClient = true;
    if ("method" in message && "id" in message) this.#unanswered.set(asId(message.id), message);
  }

  /** Returns, and forgets, the request that a response with this id answers. */
  takeRequest(id: unknown): JsonObject | null {
    const request = this.#unanswered.get(asId(id)) ?? null;
    this.#unanswered.delete(asId(id));
    return request;
  }
}
