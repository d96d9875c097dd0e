import { asObject, asString, type JsonObject } from "../../base/json/narrow.ts";
import { MAX_ANSWER_LENGTH } from "../narrator/last-message.ts";
import type { Narrator } from "../narrator/narrator.ts";

const REMEMBERED_BLOCKS = 32;

/** `--include-partial-messages` delivers each block twice: as deltas, which are shown, and then whole. */
export class PartialMessages {
  readonly #out: Narrator;
  #finished: string[] = [];
  #streaming = "";

  constructor(out: Narrator) {
    this.#out = out;
  }

  onEvent(event: JsonObject): void {
    switch (event.type) {
      case "content_block_delta":
        return this.#onDelta(asObject(event.delta));
      case "message_start":
        this.#out.working();
        this.#endBlock();
        this.#finished = [];
        return;
      case "content_block_start":
      case "content_block_stop":
        return this.#endBlock();
    }
  }

  /** Whether a whole block has been shown already. One that replaces an abandoned stream has not. */
  wasStreamed(text: string): boolean {
    this.#endBlock();
    const at = this.#finished.findIndex((shown) => shown.trim() === text.trim());
    if (at >= 0) this.#finished.splice(at, 1);
    return at >= 0;
  }

  #onDelta(delta: JsonObject): void {
    const piece = asString(delta.type === "text_delta" ? delta.text : delta.thinking);
    if (piece === null) return;
    if (this.#streaming.length < MAX_ANSWER_LENGTH) this.#streaming += piece;
    if (delta.type === "text_delta") this.#out.sayMore(piece);
    else this.#out.thinkMore(piece);
  }

  #endBlock(): void {
    if (this.#streaming === "") return;
    this.#out.endMessage();
    if (this.#finished.push(this.#streaming) > REMEMBERED_BLOCKS) this.#finished.shift();
    this.#streaming = "";
  }
}
