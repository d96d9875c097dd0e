const WINDOW = 400;
/** A longer line is neither remembered nor held back. */
const MAX_LINE = 16_384;

/**
 * Leaves out a final answer that a plain-text agent prints twice. The display is append-only, so lines that repeat
 * recent ones are held back until something new follows, the output pauses, or it ends.
 */
export class RepeatFilter {
  readonly #lastMessage: (() => string | null) | undefined;
  readonly #recent: string[] = [];
  #timesSeen = new Map<string, number>();
  #remembered = 0;
  #held: string[] = [];
  #partial = "";
  /** How much of the partial line has been passed on. */
  #passed = 0;
  #dropped: string | null = null;

  constructor(lastMessage?: () => string | null) {
    this.#lastMessage = lastMessage;
  }

  /** The repeat that was left out, once the output has ended. */
  get dropped(): string | null {
    return this.#dropped;
  }

  push(text: string): string {
    const pieces = text.split("\n");
    const unfinished = pieces.pop()!;
    let out = "";
    for (const piece of pieces) out += this.#endLine(piece);
    if (this.#passed > MAX_LINE) return out + unfinished;
    this.#partial += unfinished;
    const mayRepeat = this.#passed === 0 && this.#holding() &&
      this.#recent.some((line) => line.startsWith(this.#partial));
    return this.#partial === "" || mayRepeat ? out : out + this.#passAll();
  }

  /** Passes on, when the output pauses, all but what could still be the answer's repeat. */
  release(): string {
    const waiting = [...this.#held, this.#partial].join("\n");
    if (waiting === "" || this.#afterTokenCount()) return "";
    const answer = this.#answerLines()?.join("\n");
    const couldBeRepeat = answer && (`${answer}\n`.startsWith(waiting) || waiting.endsWith(`${answer}\n`));
    return couldBeRepeat ? "" : this.#passAll();
  }

  end(): string {
    const out = this.#partial === "" ? "" : this.#endLine("");
    const repeat = this.#answerLines() ?? (this.#afterTokenCount() ? this.#held : []);
    const block = `\n${repeat.join("\n")}\n`;
    const before = this.#held.slice(0, this.#held.length - repeat.length);
    const isRepeat = repeat.length > 0 && `\n${this.#held.join("\n")}\n`.endsWith(block) &&
      `\n${[...this.#recent, ...before].join("\n")}\n`.includes(block);
    if (isRepeat) {
      this.#dropped = repeat.join("\n");
      this.#held = before;
    }
    return out + this.#passAll();
  }

  #endLine(piece: string): string {
    const line = this.#partial + piece;
    const passed = this.#passed;
    const tooLong = passed > MAX_LINE;
    this.#partial = "";
    this.#passed = 0;
    if (passed === 0 && this.#timesSeen.has(line) && this.#holding()) {
      return this.#held.push(line) > WINDOW ? `${this.#remember(this.#held.shift()!)}\n` : "";
    }
    const out = this.#passAll();
    return `${out}${tooLong ? piece : this.#remember(line).slice(passed)}\n`;
  }

  #passAll(): string {
    let out = "";
    for (const line of this.#held) out += `${this.#remember(line)}\n`;
    if (this.#held.length > 0) this.#held = [];
    out += this.#partial.slice(this.#passed);
    this.#passed = this.#partial.length;
    return out;
  }

  #remember(line: string): string {
    if (line.length > MAX_LINE) return line;
    // A long-lived Map keeps what was deleted from it until a full collection, and each line pins a whole read.
    if (++this.#remembered % (2 * WINDOW) === 0) this.#timesSeen = new Map(this.#timesSeen);
    this.#timesSeen.set(line, (this.#timesSeen.get(line) ?? 0) + 1);
    if (this.#recent.push(line) > WINDOW) {
      const oldest = this.#recent.shift()!;
      const left = this.#timesSeen.get(oldest)! - 1;
      if (left > 0) this.#timesSeen.set(oldest, left);
      else this.#timesSeen.delete(oldest);
    }
    return line;
  }

  #holding(): boolean {
    return this.#lastMessage !== undefined || this.#afterTokenCount();
  }

  /** Whether plain `codex exec` has just printed "tokens used" and a figure, after which it repeats its answer. */
  #afterTokenCount(): boolean {
    return this.#recent.at(-2) === "tokens used" && /^[\d,.]+$/.test(this.#recent.at(-1)!);
  }

  #answerLines(): string[] | null {
    return this.#lastMessage?.()?.replaceAll("\r", "").trimEnd().split("\n") ?? null;
  }
}
