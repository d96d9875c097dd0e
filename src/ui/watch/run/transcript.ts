import type { DrawContext } from "../../cards/layout.ts";
import { buildBlocks, plainProse, type ProseStyle } from "./blocks.ts";
import type { DisplayWindow } from "./display-window.ts";
import { type Anchor, isBefore, Page, type Position } from "./page.ts";
import { sourceLines } from "./source-lines.ts";

/** The scrolling body of the run view: which part of the display is in sight, and its rows. */
export class Transcript {
  proseStyle: ProseStyle = plainProse;
  /** What to light up. */
  pattern: RegExp | null = null;
  readonly #window: DisplayWindow;
  #context: DrawContext;
  #height = 20;
  /** The first row in sight. Null while following the end. */
  #top: Anchor | null = null;
  /** Whether `#top` is a match that has yet to be placed on the screen. */
  #revealing = false;
  #cached: { inputs: unknown[]; page: Page | null } | null = null;

  constructor(window: DisplayWindow, context: DrawContext) {
    this.#window = window;
    this.#context = context;
  }

  get following(): boolean {
    return this.#top === null;
  }

  /** The rows that one page moves, which leaves one in sight for the eye to hold on to. */
  get pageRows(): number {
    return Math.max(1, this.#height - 1);
  }

  /** The offset of the first line in sight; null while following. */
  get offset(): number | null {
    return this.#top?.offset ?? null;
  }

  /** How much of the file lies above the screen. */
  get percent(): number {
    const size = this.#window.excerpt?.size ?? 0;
    return this.#top ? Math.min(99, Math.floor(100 * this.#top.offset / Math.max(1, size))) : 100;
  }

  follow(): void {
    this.#moveTo(null);
  }

  toStart(): void {
    this.#moveTo({ offset: 0, at: 0 });
  }

  /** Brings the match in the line at `offset` into sight, once that part has been read. */
  reveal(offset: number): void {
    this.#moveTo({ offset, at: 0 });
    this.#revealing = true;
  }

  scroll(rows: number): void {
    const page = this.#page();
    if (!page || (this.following && rows > 0)) return;
    const from = this.#position(page);
    const to = page.moved(from, rows);
    if (rows > 0 && this.#holdsEnd() && !isBefore(to, page.lastScreen(this.#height))) this.follow();
    else if (rows > 0 || isBefore(to, from)) this.#moveTo(page.anchorAt(to));
  }

  /** At most `height` rows. Null while the part in sight has not been read. */
  rows(width: number, height: number): string[] | null {
    if (width !== this.#context.width) this.#context = { ...this.#context, width };
    this.#height = height;
    const page = this.#page();
    if (page) return page.rowsFrom(this.#position(page), height);
    return this.#window.excerpt?.start === 0 && this.#holdsEnd() ? [] : null;
  }

  #moveTo(top: Anchor | null): void {
    this.#top = top;
    this.#revealing = false;
    this.#window.focusOn(top?.offset ?? "end");
  }

  #position(page: Page): Position {
    if (!this.#top) return page.lastScreen(this.#height);
    if (this.#revealing) {
      this.#moveTo(page.anchorAt(page.moved(page.findMatch(this.#top.offset), -Math.floor(this.#height / 3))));
    }
    const top = page.find(this.#top);
    if (!this.#holdsEnd()) return top;
    const last = page.lastScreen(this.#height);
    return isBefore(last, top) ? last : top;
  }

  #holdsEnd(): boolean {
    const { excerpt } = this.#window;
    return excerpt !== null && excerpt.start + excerpt.bytes.length >= excerpt.size;
  }

  /** Null when there is nothing to show of the place that is wanted. */
  #page(): Page | null {
    const { excerpt } = this.#window;
    if (!excerpt) return null;
    const end = excerpt.start + excerpt.bytes.length;
    const wanted = this.#top?.offset ?? excerpt.size;
    // A follower that is a little behind a fast writer is still worth showing.
    if (wanted < excerpt.start || wanted > end + (this.#top ? 0 : excerpt.bytes.length)) return null;
    const inputs = [excerpt, this.#context, this.proseStyle, this.pattern];
    if (!this.#cached?.inputs.every((input, at) => input === inputs[at])) {
      const blocks = buildBlocks(sourceLines(excerpt), this.#context, this.proseStyle);
      this.#cached = { inputs, page: blocks.length > 0 ? new Page(blocks, this.#context.width, this.pattern) : null };
    }
    return this.#cached.page;
  }
}
