import { asId, type JsonObject } from "../../../base/json/narrow.ts";

/** The requests that our client has written, when there is one. A stream that is only being read has none. */
export class OurSide {
  isKnown = false;
  readonly #unanswered = new Map<string | null, JsonObject>();

  record(message: JsonObject): void {
    this.isKnown = true;
    if ("method" in message && "id" in message) this.#unanswered.set(asId(message.id), message);
  }

  /** The request that a response with this id answers. */
  takeRequest(id: unknown): JsonObject | null {
    const request = this.#unanswered.get(asId(id)) ?? null;
    this.#unanswered.delete(asId(id));
    return request;
  }
}
