import { asString, type JsonObject } from "../../base/json/narrow.ts";
import { MAX_ANSWER_LENGTH } from "../narrator/last-message.ts";
import type { Narrator } from "../narrator/narrator.ts";

/** Shows text once. Copilot sends it as deltas and then whole, and whole reasoning after the message it led to. */
export class CopilotMessages {
  readonly #out: Narrator;
  #streamed: { id: unknown; text: string } | null = null;
  #streamedReasoningId: unknown = null;
  #reasoningStreamed = false;
  #lastReasoning = "";

  constructor(out: Narrator) {
    this.#out = out;
  }

  onReasoningDelta(data: JsonObject): void {
    this.#streamedReasoningId = data.reasoningId;
    this.#reasoningStreamed = true;
    this.#out.thinkMore(asString(data.deltaContent) ?? "");
  }

  onReasoning(data: JsonObject): void {
    if (data.reasoningId !== this.#streamedReasoningId) this.#think(asString(data.content) ?? "");
  }

  /** Drops an answer that broke off and will be asked for again. */
  abandon(): void {
    this.#out.endMessage();
    this.#out.setAnswer("");
    this.#streamed = null;
    this.#reasoningStreamed = false;
  }

  onDelta(id: unknown, piece: string): void {
    if (this.#streamed === null || this.#streamed.id !== id) {
      this.#out.endMessage();
      this.#streamed = { id, text: "" };
    }
    if (this.#streamed.text.length < MAX_ANSWER_LENGTH) this.#streamed.text += piece;
    this.#out.sayMore(piece);
  }

  onMessage(data: JsonObject): void {
    const [whole, shown] = [asString(data.content) ?? "", this.#streamed?.text ?? ""];
    const reasoning = asString(data.reasoningText) ?? "";
    if (this.#reasoningStreamed) this.#lastReasoning = reasoning;
    else this.#think(reasoning);
    if (shown !== "" && whole.startsWith(shown)) this.#out.sayMore(whole.slice(shown.length));
    else if (whole.trim() !== shown.trim()) this.#out.say(whole);
    this.#out.endMessage();
    if (whole.trim() !== "") this.#out.setAnswer(whole);
    this.#streamed = null;
    this.#reasoningStreamed = false;
  }

  #think(text: string): void {
    if (text === "" || text === this.#lastReasoning) return;
    this.#lastReasoning = text;
    this.#out.think(text);
  }
}
