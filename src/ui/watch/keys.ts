/**
 * "up", "down", "left", "right", "pageup", "pagedown", "home", "end", "enter", "escape", "backspace", "tab",
 * "wheelup", "wheeldown", "pastestart", "pasteend", "ctrl+" and a letter, or the typed character (" " for space).
 */
export type Key = string;

const TOKEN = /\x1b\[M[^]{3}|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[@-~]|\r\n|[^]/gu;
const UNFINISHED = /\x1b(?:\[M[^]{0,2}|\[[0-?]{0,32}|O)?$/;
const CONTROLS: Record<string, Key> = {
  "\r": "enter",
  "\n": "enter",
  "\r\n": "enter",
  "\t": "tab",
  "\x1b": "escape",
  "\x7f": "backspace",
  "\b": "backspace",
};
const BY_LETTER: Record<string, Key> = { A: "up", B: "down", C: "right", D: "left", H: "home", F: "end" };
const BY_NUMBER: Record<string, Key> = {
  1: "home",
  4: "end",
  5: "pageup",
  6: "pagedown",
  7: "home",
  8: "end",
  200: "pastestart",
  201: "pasteend",
};
const BY_BUTTON: Record<string, Key> = { 64: "wheelup", 65: "wheeldown" };

/** Whether a key is a character to add to what is being typed. */
export function isTyped(key: Key): boolean {
  return [...key].length === 1;
}

/** How many rows down a key moves; infinite for the keys that go to either end. */
export function rowsMoved(key: Key, page: number, wheelRows: number = 1): number {
  const moves: [forward: Key[], back: Key[], rows: number][] = [
    [["j", "down"], ["k", "up"], 1],
    [["wheeldown"], ["wheelup"], wheelRows],
    [["ctrl+d"], ["ctrl+u"], Math.ceil(page / 2)],
    [["pagedown", " "], ["pageup"], page],
    [["G", "end"], ["g", "home"], Infinity],
  ];
  for (const [forward, back, rows] of moves) {
    if (forward.includes(key)) return rows;
    if (back.includes(key)) return -rows;
  }
  return 0;
}

/** Turns a terminal's input into keys. One read may hold many keys, or part of one. */
export class KeyDecoder {
  readonly #text = new TextDecoder();
  #held = "";

  push(bytes: Uint8Array): Key[] {
    const text = this.#held + this.#text.decode(bytes, { stream: true });
    this.#held = UNFINISHED.exec(text)?.[0] ?? "";
    return (text.slice(0, text.length - this.#held.length).match(TOKEN) ?? []).flatMap((token) =>
      decodeKey(token) ?? []
    );
  }

  /** Gives a held escape byte as the Esc key. Call after a pause, since it could be the start of another key. */
  flush(): Key[] {
    if (this.#held !== "\x1b") return [];
    this.#held = "";
    return ["escape"];
  }
}

function decodeKey(token: string): Key | undefined {
  if (CONTROLS[token]) return CONTROLS[token];
  if (token.startsWith("\x1b[<")) return BY_BUTTON[parseInt(token.slice(3))];
  if (token.startsWith("\x1b[M")) return BY_BUTTON[token.charCodeAt(3) - 32];
  if (token.startsWith("\x1b")) {
    return token.endsWith("~") ? BY_NUMBER[parseInt(token.slice(2))] : BY_LETTER[token.slice(-1)];
  }
  const code = token.charCodeAt(0);
  if (code >= 1 && code <= 26) return `ctrl+${String.fromCharCode(code + 96)}`;
  return /[\p{Cc}\p{Bidi_Control}]/u.test(token) ? undefined : token;
}
