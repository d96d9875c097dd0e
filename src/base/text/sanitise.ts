// Text from agents, files and other machines passes through here before a terminal can see it.

// A byte order mark goes too: a later decoder would drop it, and so move a harmless tag after it into column 0.
const CONTROL = String.raw`[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]`;
const CSI = String.raw`\x1b\[[0-?]*[ -/]*[@-~]?`;
// A string sequence that is never terminated stops at the line's end, so it cannot swallow the rest of a message.
const STRING_SEQUENCE = String.raw`\x1b[\]PX^_][^\x07\x1b\x9c\n]*(?:\x07|\x9c|\x1b\\)?`;
const CHARSET = String.raw`\x1b[()][0-~]?`;

const HAS_CONTROL = new RegExp(CONTROL);
const UNSAFE = new RegExp([CSI, STRING_SEQUENCE, CHARSET, String.raw`\x1b\\`, CONTROL].join("|"), "g");

/** Removes escape sequences, bidi overrides and every control character but tab and newline. */
export function sanitise(text: string): string {
  return (HAS_CONTROL.test(text) ? text.replace(UNSAFE, "") : text).toWellFormed();
}

/** Cleans text that arrives in pieces, where a sequence or a surrogate pair may be split between two. */
export class StreamSanitiser {
  #unfinished = "";

  push(piece: string): string {
    const text = this.#unfinished + piece;
    this.#unfinished = unfinishedSequence(text);
    if (this.#unfinished === "" && /[\ud800-\udbff]/.test(text.slice(-1))) {
      this.#unfinished = text.slice(-1);
      return sanitise(text.slice(0, -1));
    }
    return sanitise(text);
  }

  reset(): void {
    this.#unfinished = "";
  }
}

/** The shortest text that leaves a terminal in the same mid-sequence state as `text` does. */
function unfinishedSequence(text: string): string {
  // Searching forwards is many times faster, and there is seldom anything to find.
  if (!text.includes("\x1b")) return "";
  const tail = text.slice(text.lastIndexOf("\x1b"));
  if (/^\x1b[()]?$/.test(tail)) return tail;
  if (/^\x1b\[[0-?]*$/.test(tail)) return "\x1b[";
  if (/^\x1b\[[0-?]*[ -/]+$/.test(tail)) return "\x1b[ ";
  return /^\x1b[\]PX^_][^\x07\x9c\n]*$/.test(tail) ? "\x1b]" : "";
}

/** Keeps `limit` code points and adds `...` when there were more. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  let end = 0;
  for (let count = 0; count < limit && end < text.length; count++) end += text.codePointAt(end)! > 0xffff ? 2 : 1;
  return end < text.length ? `${text.slice(0, end)}...` : text;
}

/** Cleans text, folds it onto one line and cuts it to `limit` code points. */
export function truncateLine(text: string, limit: number): string {
  // Tool output can be megabytes long, and its start nearly always settles the matter.
  const enough = limit * 4;
  if (text.length > enough) {
    const start = sanitiseLine(text.slice(0, enough));
    if (start.length > limit * 2 + 2) return truncate(start, limit);
  }
  return truncate(sanitiseLine(text), limit);
}

/** Cleans text and collapses each run of white space to one space. */
export function sanitiseLine(text: string): string {
  return sanitise(text).replace(/\s{2,}|[^\S ]/g, " ");
}

/** JSON that means the same as `JSON.stringify(value)` and is also inert on a terminal. */
export function inertJson(value: unknown): string {
  return inertJsonText(JSON.stringify(value));
}

/** Makes valid JSON text inert on a terminal and in a CI log. Its tabs and line ends can only be layout, and are dropped. */
export function inertJsonText(json: string): string {
  return json.replace(/[\t\n\r]/g, "").replace(
    /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]|#(?=#[a-z]*\[)/gi,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
