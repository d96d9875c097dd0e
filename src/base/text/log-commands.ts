// CI runners obey some of what a job prints. GitHub takes `::name` at the start of a line, after any white space, and
// `##[` anywhere. Azure takes `##vso[` anywhere, and TeamCity `##teamcity[`.

/** Matches the last character that a command needs. */
const COMMAND_OPENING = /\[(?<=##[a-z]{0,16}\[)|[a-z](?<=::[a-z])(?<=^[^\S\r\n]*::[a-z])/gim;
const LONGEST_OPENING = 20;

/** Puts a space into each CI command, in text that arrives in pieces: `:: error::`, `##vso [`. */
export class LogCommandBreaker {
  /** The end of the unfinished line, with its white space shortened. */
  #line = "";

  push(piece: string): string {
    const before = this.#line;
    const text = before + piece;
    const line = text.slice(text.lastIndexOf("\n") + 1).replace(/[^\S\r]+/g, " ");
    this.#line = line.length > LONGEST_OPENING ? `.${line.slice(-LONGEST_OPENING)}` : line;
    if (!text.includes("##") && !text.includes("::")) return piece;
    return text.replace(COMMAND_OPENING, (last, at) => at < before.length ? last : ` ${last}`).slice(before.length);
  }
}
