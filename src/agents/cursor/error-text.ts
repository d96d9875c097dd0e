// Cursor writes a failure of its own as if the model had said it, and then ends the turn as a success.

const KEPT_TEXT = 16_384;
const CLASS = "(?:(?:Non)?Retriable|ActionRequired|Connect|Cancell?ed)Error";
const CODE = String.raw`\[[a-z_]+\]`;
const KNOWN_ERROR = new RegExp(String.raw`^(?:Error: ${CLASS}(?::|$)|(?:Error|${CLASS}): ${CODE})`);
/** As Cursor sends it: a piece of its own, after a blank line. The class can then be any, even a minified one. */
const OWN_PIECE = new RegExp(String.raw`^\n\nError: (?:\w+:|${CODE})`);
const STACK_FRAME = /^\s+at /;
/** What it says in place of an error that the user must put right. */
const DEMANDS = [
  "Please sign in to continue",
  "Upgrade your plan to continue",
  "Add a payment method to continue",
  "Check your settings to continue",
  "Something went wrong communicating with the server. Please try again.",
];

/** Follows the text of a turn, to tell whether its last words are one of Cursor's errors. */
export class ErrorText {
  #last = "";
  #ended = false;

  add(piece: string): void {
    if (this.#ended && piece.trim() === "" && !piece.startsWith("\n\n")) return;
    // A blank line alone may only trail the error, so the text before it is kept.
    const startsAfresh = piece.trim() !== "" && (this.#ended || piece.startsWith("\n\n"));
    this.#last = (startsAfresh ? piece : this.#last + piece).slice(-KEPT_TEXT);
    if (startsAfresh) this.#ended = false;
  }

  /** The next words begin a new message. Until they come, the last ones stand. */
  endMessage(): void {
    this.#ended = true;
  }

  clear(): void {
    this.#last = "";
  }

  /** The error, or null. One that is quoted, introduced or followed by prose is the model's own talk. */
  get error(): string | null {
    const text = this.#last.trim();
    const lines = text.split("\n").filter((line) => line.trim() !== "" && !STACK_FRAME.test(line));
    const last = lines.at(-1)?.trimEnd() ?? "";
    if (lines.length === 1 && DEMANDS.includes(last)) return last;
    if (OWN_PIECE.test(this.#last) && !/\n\n|```/.test(text)) return lines.join(" ").slice("Error: ".length);
    const isIntroduced = /(:|^```\w*)$/.test(lines.at(-2)?.trimEnd() ?? "");
    return KNOWN_ERROR.test(last) && !isIntroduced ? last.replace(/^Error: /, "") : null;
  }
}
