import { compactJson, type JsonObject } from "../../base/json/narrow.ts";

export const MAX_OPEN_CALLS = 4096;
/** For all open calls together, in characters of JSON. */
export const MAX_CALL_TEXT = 32 * 2 ** 20;

const FIELDS = [
  ...["toolCallId", "name", "title", "kind", "status", "content", "locations", "rawInput", "rawOutput", "_meta"],
];

/** A tool call's patches, laid over one another. Only the protocol's fields are kept, so it cannot grow for ever. */
export class CallFields {
  readonly values: Record<string, unknown> = {};
  size = 0;
  readonly #sizes = new Map<string, number>();

  /** Returns by how much the call grew. */
  patch(update: JsonObject): number {
    const before = this.size;
    for (const field of FIELDS) {
      if (update[field] === undefined) continue;
      const size = compactJson(update[field]).length;
      this.size += size - (this.#sizes.get(field) ?? 0);
      this.#sizes.set(field, size);
      this.values[field] = update[field];
    }
    return this.size - before;
  }
}
