import { isErrorOfTool } from "../../model/activity/facts.ts";

/** Tools that never report an end must not grow the list for ever. */
const MAX_OPEN_CARDS = 256;

interface Card {
  name: string;
  /** "" once it can no longer be told from another call of the same tool. */
  arg: string;
}

export interface ClosedCard {
  /** Whether the closing row comes straight under its own card, and so needs no explaining. */
  inPlace: boolean;
  /** The argument of the call that ended, or "" when the lines do not say which call it was. */
  arg: string;
  stillOpen: number;
}

/** Pairs the end of a tool with its card, by the same rules as the tracker. */
export class OpenCards {
  readonly #cards: Card[] = [];
  /** The card that the latest rows belong to. */
  #current: Card | null = null;

  open(name: string, arg: string): void {
    this.#current = { name, arg };
    if (this.#cards.push(this.#current) > MAX_OPEN_CARDS) this.#cards.shift();
  }

  /** Something that is no part of a card was drawn. */
  interrupt(): void {
    this.#current = null;
  }

  /** Closes the oldest card of that name, else the oldest of all. */
  done(name: string): ClosedCard | null {
    if (this.#cards.length === 0) return null;
    const at = this.#cards.findIndex((card) => card.name === name);
    return at < 0 ? { ...this.#close(0), arg: "" } : this.#close(at);
  }

  /** Closes the card that an error names. An error that belongs to no tool closes nothing. */
  failed(error: string): ClosedCard | null {
    const at = this.#cards.findIndex(({ name }) => isErrorOfTool(error, name));
    return at < 0 ? null : this.#close(at);
  }

  #close(at: number): ClosedCard {
    const card = this.#cards.splice(at, 1)[0]!;
    // Calls of one tool may end in any order, and naming the wrong one would be worse than naming none.
    for (const other of this.#cards) if (other.name === card.name) other.arg = card.arg = "";
    const inPlace = card === this.#current;
    this.#current = null;
    return { inPlace, arg: card.arg, stillOpen: this.#cards.length };
  }
}
