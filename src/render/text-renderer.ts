import { type Activity, TAGS } from "../activity/activity.ts";
import { StreamCleaner } from "../activity/clean.ts";
import { LineReader } from "../activity/line-reader.ts";
import { Utf8Normaliser } from "../json/encoding.ts";
import type { Renderer, RenderOptions } from "./renderer.ts";
import { RepeatFilter } from "./repeat-filter.ts";

/** Renders plain output. The worker may write any activity line itself, except the recorder's `[end]`. */
export class TextRenderer implements Renderer {
  readonly skipped = 0;
  /** Plain output has no verdict that could be trusted to be its last word. */
  readonly settled = false;
  readonly #utf8 = new Utf8Normaliser();
  readonly #decoder = new TextDecoder();
  readonly #cleaner = new StreamCleaner();
  readonly #lines = new LineReader(new Set(TAGS.filter((tag) => tag !== "end")));
  readonly #repeats: RepeatFilter;
  readonly #lastMessage: RenderOptions["lastMessage"];

  constructor({ lastMessage }: RenderOptions) {
    this.#lastMessage = lastMessage;
    this.#repeats = new RepeatFilter(lastMessage);
  }

  get answer(): string | null {
    return this.#lastMessage?.() ?? this.#repeats.dropped;
  }

  push(bytes: Uint8Array): Activity[] {
    return this.#lines.push(this.#filter(this.#decoder.decode(this.#utf8.push(bytes), { stream: true })));
  }

  release(): Activity[] {
    return this.#lines.push(this.#repeats.release());
  }

  end(): Activity[] {
    return this.#lines.endLine(this.#lines.push(this.#filter(this.#decoder.decode()) + this.#repeats.end()));
  }

  #filter(text: string): string {
    return this.#repeats.push(this.#cleaner.push(text));
  }
}
