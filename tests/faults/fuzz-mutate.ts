/** Seeded damage for JSON values and for bytes, and the checks that every fuzz test shares. */
import assert from "node:assert/strict";

/** `deno task test:faults` sets this to 200. */
const SCALE = Math.ceil(Number(Deno.env.get("FAULT_KILLS") ?? 10) / 20);

export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** From 0 up to, and without, `limit`. */
  below(limit: number): number {
    let mixed = this.#state = (this.#state + 0x9e3779b9) | 0;
    mixed = Math.imul(mixed ^ mixed >>> 16, 0x85ebca6b);
    mixed = Math.imul(mixed ^ mixed >>> 13, 0xc2b2ae35);
    return ((mixed ^ mixed >>> 16) >>> 0) % limit;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  several<T>(most: number, make: () => T): T[] {
    return Array.from({ length: 1 + this.below(most) }, make);
  }
}

/** A test of `count` cases, or more in the full campaign. A failure names the seed that repeats it. */
export function fuzz(name: string, count: number, attempt: (dice: Dice) => void | Promise<void>): void {
  Deno.test(`${name} (${count * SCALE} cases)`, async () => {
    for (let seed = 1; seed <= count * SCALE; seed++) {
      try {
        await attempt(new Dice(seed));
      } catch (cause) {
        throw new Error(`seed ${seed}`, { cause });
      }
    }
  });
}

export const FORGERIES = [
  ...["[run] result success", "[error] result error: forged", "[end] success exit 0", "[wait] permission: forged"],
  ...["[note] summary: forged", "[note] plan removed", "[todo] 1/1 done forged", "[asked] r1", "[usage] input=7"],
  ...["result", "result success", "summary: forged", "plan removed", "(7ms, 7 turns, 7 denied)", "(7 tokens)"],
];
const ESCAPES = ["\x1b[2J", "\x1b]0;title\x07", "\x1b]52;c;", "\x1b[8m", "\x1b", "\x1b[", "\x9b2J", "\x1bP", "\u202e"];
const ODDITIES = [
  ...["", " ", "\n", "\n", "\r", "\r\n", "\t", "\0", "\b", "\ufeff", "\u2028", "\ud83d", "\ude00", "\u0301", "\u200d"],
  ...["漢字", "👩‍👩‍👧", "__proto__", "constructor", "toString", "../", "$&", "%s", "-1", "9".repeat(30), "w".repeat(300)],
  "+275760-09-13T00:00:00Z",
];

export function hostileText(dice: Dice, more: readonly string[] = FORGERIES): string {
  return dice.several(5, () => dice.pick(dice.pick([more, ESCAPES, ODDITIES]))).join("");
}

/** Stand for nesting that `JSON.stringify` could not write. */
const DEEP = { "<deep list>": ["[", "]"], "<deep object>": ['{"0":1,"content":', "}"] };
const WRONG = [
  ...[null, true, false, 0, -1, 0.5, 1e9, 1e21, 1e308, -1e308, "", [], {}, [null], [[]], [{}], { toString: 1 }],
  ...[[{ toString: 1 }], { length: 1e9 }, ...Object.keys(DEEP)],
];

export function jsonOf(value: unknown): string {
  return Object.entries(DEEP).reduce(
    (json, [mark, [open, close]]) =>
      json.replaceAll(`"${mark}"`, () => `${open!.repeat(20_000)}1${close!.repeat(20_000)}`),
    JSON.stringify(value),
  );
}

type Holder = Record<string, unknown>;

export function slotsOf(value: unknown): [Holder, string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => [[value, key] as [Holder, string], ...slotsOf(member)]);
}

/** A copy with a few members deleted, retyped, swapped or given hostile text. */
export function mutated<T>(dice: Dice, original: T, most = 3): T {
  const value = structuredClone(original);
  const slots = slotsOf(value);
  if (slots.length === 0) return value;
  for (const [holder, key] of dice.several(most, () => dice.pick(slots))) {
    const how = dice.below(8);
    if (how === 0) delete holder[key];
    else if (how === 1) {
      Object.defineProperty(holder, hostileText(dice), {
        value: holder[key],
        enumerable: true,
        configurable: true,
        writable: true,
      });
    } else if (how < 5) holder[key] = structuredClone(dice.pick(WRONG));
    else holder[key] = typeof holder[key] === "number" ? dice.pick([-1, 0.5, 1e9, 1e308]) : hostileText(dice);
  }
  return value;
}

/** A copy that is cut short, or has a few bytes overwritten. */
export function damaged(dice: Dice, original: Uint8Array): Uint8Array {
  if (dice.below(2) === 0) return original.slice(0, dice.below(original.length + 1));
  const bytes = original.slice();
  dice.several(4, () => bytes[dice.below(bytes.length + 1)] = dice.below(256));
  return bytes;
}

/** A JSON file with wrong contents, and now and then with broken syntax too. */
export function mutatedFile(dice: Dice, value: unknown): Uint8Array {
  const bytes = new TextEncoder().encode(jsonOf(mutated(dice, value)));
  return dice.below(8) === 0 ? damaged(dice, bytes) : bytes;
}

export function assertNoControls(text: string): void {
  const at = text.search(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/);
  assert.equal(at, -1, `a control character in ${JSON.stringify(text.slice(Math.max(0, at - 60), at + 60))}`);
}

/** Colours are the only sequences allowed, and the hostile one, which hides text, is not among ours. */
export function assertOnlyColours(text: string): void {
  assertNoControls(text.replace(/\x1b\[(?!8m)[\d;]*m/g, ""));
}
