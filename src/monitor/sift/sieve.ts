// A first, rough pass over the texts of records. It lets through too much and never too little, so that what matches
// is decided in one place, whatever `grep` a machine has.

export const SIFTED_FILES = ["task", "answer", "display"] as const;
export type SiftedFile = typeof SIFTED_FILES[number];

export interface Sieve {
  /** Each means the same to `grep -iE` on bytes and to JavaScript. A line passes if one of them is found in it. */
  patterns: readonly string[];
  files: readonly SiftedFile[];
  /** The names of the only records to look at. */
  only?: readonly string[];
}

/** A record is known by the name of its folder, which is "." when the root itself is one. */
export interface Catch {
  /** True says that the rest of the record may be skipped. */
  line(record: string, file: SiftedFile, number: number, text: string): boolean | void;
  /** Its task is in its state alone, as in a record by another program. */
  taskInState(record: string): void;
  /** `file` is null for the folder itself. A display is the only file that is missed. */
  trouble(record: string, file: SiftedFile | null, kind: "missing" | "unreadable"): void;
}

/** Resolves once all has been caught. Rejects, in a few words, when the machine as a whole could not be searched. */
export type Sifter = (sieve: Sieve, into: Catch) => Promise<void>;

export const TASK_IN_STATE = '"task": *"';
/** Lets through every line that is not empty. */
export const ANY_LINE = ".";

const MAX_CHARACTERS = 64;
/** Beyond this, no letter has a case. */
const LAST_CASED = 0x1e943;
/** The only letters beyond ASCII that fold into it. */
const FOLD_TO_ASCII: Record<string, string> = { k: "(k|\u212a)", s: "(s|\u017f)" };
let casedLetters: string | undefined;

/** A pattern that is found wherever `text` is, in any case. */
export function patternFor(text: string): string {
  // These do not reach another machine, or were other bytes in the file.
  const pieces = text.split(/[\p{Cc}\p{Cs}\ufffd]/u);
  const longest = pieces.reduce((best, piece) => piece.length > best.length ? piece : best);
  return [...longest].slice(0, MAX_CHARACTERS).map(anyCase).join("") || ANY_LINE;
}

function anyCase(character: string): string {
  if (character < "\x80") return FOLD_TO_ASCII[character.toLowerCase()] ?? character.replace(/[\\.[(){*+?|^$]/, "\\$&");
  casedLetters ??= Array.from({ length: LAST_CASED + 1 }, (_, code) => String.fromCodePoint(code))
    .filter((each) => /\p{Changes_When_Casemapped}|\p{Cased}/u.test(each)).join("");
  const forms = casedLetters.match(new RegExp(character, "giu")) ?? [];
  return forms.length > 1 ? `(${forms.join("|")})` : character;
}
