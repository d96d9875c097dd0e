import { type Activity, TAGS } from "../../model/activity/activity.ts";
import { StreamSanitiser } from "../../base/text/sanitise.ts";
import { LineReader } from "../../model/activity/line-reader.ts";
import { Utf8Normaliser } from "../../base/json/encoding.ts";
import { asObject, tryParse } from "../../base/json/narrow.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { describeWrongFormat, detectAgent } from "./detect.ts";
import type { Renderer, RenderOptions } from "./renderer.ts";
import { RepeatFilter } from "./repeat-filter.ts";
import { isRecordersOwn } from "../../model/activity/facts.ts";

const MAX_FIRST_EVENT = 1024 * 1024;

/** Renders plain output. The worker may write any activity line itself, except the recorder's own. */
export class TextRenderer implements Renderer {
  readonly skipped = 0;
  /** Plain output has no verdict that could be trusted to be its last word. */
  readonly settled = false;
  readonly #utf8 = new Utf8Normaliser();
  readonly #decoder = new TextDecoder();
  readonly #cleaner = new StreamSanitiser();
  readonly #lines = new LineReader(new Set(TAGS.filter((tag) => tag !== "end")), isRecordersOwn);
  readonly #repeats: RepeatFilter;
  readonly #lastMessage: RenderOptions["lastMessage"];
  /** The first line so far, while it may still turn out to be an agent's event. */
  #firstLine: string | null;

  constructor({ lastMessage }: RenderOptions, { doubtsFormat = false } = {}) {
    this.#firstLine = doubtsFormat ? "" : null;
    this.#lastMessage = lastMessage;
    this.#repeats = new RepeatFilter(lastMessage);
  }

  get answer(): string | null {
    return this.#lastMessage?.() ?? this.#repeats.dropped;
  }

  push(bytes: Uint8Array): Activity[] {
    const text = this.#decoder.decode(this.#utf8.push(bytes), { stream: true });
    const activities = this.#lines.push(this.#filter(text));
    const warning = this.#firstLine === null ? null : this.#doubtFormat(text);
    if (warning) {
      activities.splice(activities.findIndex((each) => each.kind === "text" && each.endsLine) + 1, 0, warning);
    }
    return activities;
  }

  release(): Activity[] {
    return this.#lines.push(this.#repeats.release());
  }

  end(): Activity[] {
    return this.#lines.endLine(this.#lines.push(this.#filter(this.#decoder.decode()) + this.#repeats.end()));
  }

  #doubtFormat(text: string): Activity | null {
    const end = text.indexOf("\n");
    const line = this.#firstLine + (end < 0 ? text : text.slice(0, end));
    this.#firstLine = end < 0 && line.length < MAX_FIRST_EVENT ? line : null;
    const author = end < 0 || line[0] !== "{" ? undefined : detectAgent(asObject(tryParse(line)));
    return author ? { kind: "warn", text: describeWrongFormat(TEXT_FORMAT, author) } : null;
  }

  #filter(text: string): string {
    return this.#repeats.push(this.#cleaner.push(text));
  }
}
