// Fingerprints, by which a secret value can be recognised in text though it is stored nowhere.

import { sha256 } from "@noble/hashes/sha2.js";
import { encodedForms, type SecretValue } from "./variables.ts";

/** A shorter value would match ordinary text. A hint is made of this many characters. */
export const SHORTEST = 6;
/** How much of either end is enough to know a piece of a value by. */
const END_LENGTH = 12;
/** Fewer characters could be guessed from their fingerprint, so that takes a key which is not in the record. */
const UNGUESSABLE = 20;

/** White space and JSON's escapes, at any depth. A value is compared without them, so it may be wrapped or quoted. */
export const LAYOUT = /\\+(?:u([\da-fA-F]{4})|[nrt])?|\s+/g;

/** `cut` is the very start of a value, and counts only before an ellipsis. */
export const PARTS = ["whole", "head", "tail", "cut"] as const;

export interface Fingerprint {
  name: string;
  part: typeof PARTS[number];
  /** Of the part, and of the whole value. */
  length: number;
  whole_length: number;
  /** Sixteen bits that say where in a text a digest is worth working out. */
  hint: number;
  digest: string;
}

/** The two ways of hashing in one record. Without the machine's key there is only the first. */
export interface Hashers {
  salted: Hasher;
  keyed: Hasher | null;
}

export class Hasher {
  readonly #seed: string;
  readonly #factor: number;

  constructor(seed: string) {
    this.#seed = seed;
    this.#factor = parseInt(this.digest("").slice(0, 8), 16) | 1;
  }

  digest(text: string): string {
    return sha256(new TextEncoder().encode(`${this.#seed}\n${text}`)).subarray(0, 8).toHex();
  }

  hint(rolled: number): number {
    return Math.imul(rolled ^ this.#factor, this.#factor) >>> 16;
  }
}

export function makeHashers(salt: string, key: string | null): Hashers {
  return { salted: new Hasher(salt), keyed: key === null ? null : new Hasher(`${key} ${salt}`) };
}

export function needsKey(length: number): boolean {
  return length < UNGUESSABLE;
}

/** Adds a character to a hash of the last `SHORTEST`: the earlier ones have been shifted out. */
export function roll(rolled: number, code: number): number {
  return (rolled << 6) ^ Math.imul(code, 0x9e3779b1);
}

/** What a match of `LAYOUT` stands for. */
export function readLayout(_match: string, hex: string | undefined): string {
  return hex === undefined ? "" : String.fromCharCode(parseInt(hex, 16)).replace(/[\s\\]/, "");
}

export function takeFingerprints({ name, value }: SecretValue, hashers: Hashers): Fingerprint[] {
  const take = (part: Fingerprint["part"], text: string, whole: string): Fingerprint[] => {
    const hasher = needsKey(text.length) ? hashers.keyed : hashers.salted;
    if (!hasher || text.length < SHORTEST || (part !== "whole" && text === whole)) return [];
    const hint = hasher.hint(text.slice(0, SHORTEST).split("").reduce((sum, each) => roll(sum, each.charCodeAt(0)), 0));
    return [{ name, part, length: text.length, whole_length: whole.length, hint, digest: hasher.digest(text) }];
  };
  const plain = value.replace(LAYOUT, readLayout);
  if (plain.length < SHORTEST) return [];
  const wholes = [plain, ...encodedForms(value).filter((form) => form.length >= END_LENGTH)];
  // A URL, a document or a PEM block begins like many others that are no secret.
  const hasOwnEnds = !/:\/\/|^[{[]|^-----/.test(plain);
  return [
    ...wholes.flatMap((form) => take("whole", form, form)),
    ...hasOwnEnds ? take("head", plain.slice(0, END_LENGTH), plain) : [],
    ...hasOwnEnds ? take("tail", plain.slice(-END_LENGTH), plain) : [],
    ...hasOwnEnds ? take("cut", plain.slice(0, SHORTEST), plain) : [],
  ];
}
