import type { FullCall, FullText } from "../../agents/full-text/full-text.ts";
import { sanitiseLine } from "../../base/text/sanitise.ts";

/** How many of the next calls or prompts a line is compared with. Some, such as a replay's, have no line. */
const LOOK_AHEAD = 200;

/** Words of an input's JSON that its text leaves out. */
const UNNAMED = /^(null|command|cmd|\w*path)$/i;

/** Finds the call or the prompt that an activity line tells of. Lines carry no ids, so it goes by order and words. */
export class FullTextFinder {
  /** Each list is reversed, so that the next is the cheapest to take out. */
  readonly #calls = new Map<string, FullCall[]>();
  readonly #prompts: string[];
  readonly #words = new WeakMap<FullCall, string>();

  constructor({ calls, prompts }: FullText) {
    for (const call of calls.toReversed()) {
      for (const name of call.names.length > 0 ? call.names : ["tool"]) {
        (this.#calls.get(name) ?? this.#calls.set(name, []).get(name)!).push(call);
      }
    }
    this.#prompts = prompts.toReversed();
  }

  takeCall(name: string, summary: string): FullCall | null {
    // A summary may be the input as JSON, and may be cut in the middle of a word at either end.
    const words = summary.replace(/\\[nrt]/g, " ").match(/[\p{L}\p{N}]+/gu) ?? [];
    const taken = takeNext(this.#calls.get(name) ?? [], (call) => {
      if (!this.#words.has(call)) this.#words.set(call, sanitiseLine(`${call.title} ${call.input}`));
      const text = this.#words.get(call)!;
      return words.every((word) => text.includes(word) || UNNAMED.test(word));
    });
    for (const other of taken?.names ?? []) {
      if (other !== name) {
        takeNext(this.#calls.get(other)!, (call) => call === taken);
      }
    }
    if (taken) this.#words.delete(taken);
    return taken;
  }

  takePrompt(shown: string): string | null {
    const start = shown.replace(/\.\.\.$/, "").trim();
    return takeNext(this.#prompts, (prompt) => sanitiseLine(prompt.slice(0, 64 * 1024)).trim().startsWith(start));
  }
}

function takeNext<Item>(reversed: Item[], fits: (item: Item) => boolean): Item | null {
  for (let at = reversed.length - 1; at >= Math.max(0, reversed.length - LOOK_AHEAD); at--) {
    if (fits(reversed[at]!)) return reversed.splice(at, 1)[0]!;
  }
  return null;
}
