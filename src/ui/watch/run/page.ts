import type { Block } from "./blocks.ts";
import { wrapLines, type WrappedRow } from "./wrap-lines.ts";

/** A place in a display that outlives a resize, new lines and a move of the window. */
export interface Anchor {
  offset: number;
  /** Characters into the block at that offset. */
  at: number;
}

export interface Position {
  block: number;
  row: number;
}

/** Some blocks, as rows of one width. Only the blocks that are visited are ever wrapped. Never empty. */
export class Page {
  readonly #blocks: readonly Block[];
  readonly #width: number;
  readonly #pattern: RegExp | null;
  readonly #wrapped = new Map<number, WrappedRow[]>();

  constructor(blocks: readonly Block[], width: number, pattern: RegExp | null) {
    this.#blocks = blocks;
    this.#width = width;
    this.#pattern = pattern;
  }

  find({ offset, at }: Anchor): Position {
    const block = Math.max(0, this.#blocks.findLastIndex((each) => each.offset <= offset));
    return { block, row: Math.max(0, this.#wrap(block).findLastIndex((row) => row.at <= at)) };
  }

  /** The first row with a match in the block that holds `offset`. */
  findMatch(offset: number): Position {
    const { block } = this.find({ offset, at: 0 });
    return { block, row: Math.max(0, this.#wrap(block).findIndex((row) => row.hasMatch)) };
  }

  anchorAt({ block, row }: Position): Anchor {
    return { offset: this.#blocks[block]!.offset, at: this.#wrap(block)[row]!.at };
  }

  /** The top of a screen of `height` rows that ends with the last one. */
  lastScreen(height: number): Position {
    const block = this.#blocks.length - 1;
    return this.moved({ block, row: this.#wrap(block).length - 1 }, 1 - Math.max(1, height));
  }

  /** Stops at either end. */
  moved(from: Position, rows: number): Position {
    let { block } = from;
    let row = from.row + rows;
    while (row < 0 && block > 0) row += this.#wrap(--block).length;
    while (row >= this.#wrap(block).length && block < this.#blocks.length - 1) row -= this.#wrap(block++).length;
    return { block, row: Math.max(0, Math.min(row, this.#wrap(block).length - 1)) };
  }

  rowsFrom(top: Position, height: number): string[] {
    const rows: string[] = [];
    for (let { block, row } = top; block < this.#blocks.length && rows.length < height; block++, row = 0) {
      for (const { text } of this.#wrap(block).slice(row, row + height - rows.length)) rows.push(text);
    }
    return rows;
  }

  #wrap(block: number): WrappedRow[] {
    let rows = this.#wrapped.get(block);
    if (!rows) this.#wrapped.set(block, rows = wrapLines(this.#blocks[block]!.lines(), this.#width, this.#pattern));
    return rows;
  }
}

export function isBefore(a: Position, b: Position): boolean {
  return a.block < b.block || (a.block === b.block && a.row < b.row);
}
