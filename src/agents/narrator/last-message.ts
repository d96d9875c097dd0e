export const MAX_ANSWER_LENGTH = 64 * 1024 * 1024;

/** The agent's latest message as it wrote it, which is the answer if its turn succeeds. */
export class LastMessage {
  #text = "";
  #hasEnded = true;

  /** Null while it is blank. */
  get text(): string | null {
    return this.#text.trim() === "" ? null : this.#text;
  }

  /** Takes the next piece, and says whether that began a message. Blank space between messages begins none. */
  add(piece: string): boolean {
    const begins = this.#hasEnded && piece.trim() !== "";
    if (begins) {
      this.#text = "";
      this.#hasEnded = false;
    }
    if (!this.#hasEnded && this.#text.length < MAX_ANSWER_LENGTH) this.#text += piece;
    return begins;
  }

  end(): void {
    this.#hasEnded = true;
  }

  /** Puts a whole message in its place. */
  replace(text: string): void {
    this.#text = text;
    this.end();
  }
}
