import { quoted, UserError } from "./errors.ts";

const UNITS: [names: RegExp, ms: number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|wks?|weeks?)$/, 604_800_000],
];
/** `setTimeout` fires at once when given more than this. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Milliseconds for `90s`, `2min`, `1 h 30 min` or `1W`. `what` names the option in the error. */
export function parseDuration(text: string, what: string): number {
  const typed = text.trim().toLowerCase();
  const parts = /^(\d+(\.\d+)?\s*[a-z]+\s*)+$/.test(typed) ? [...typed.matchAll(/([\d.]+)\s*([a-z]+)/g)] : [];
  const unitMs = (unit: string): number => UNITS.find(([names]) => names.test(unit))?.[1] ?? NaN;
  const ms = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * unitMs(unit!), 0);
  // Elsewhere a capital M often means months, and `prune --older-than 6M` must not mean six minutes.
  if (/^\s*[\d.]+\s*M\s*$/.test(text)) {
    throw new UserError(`${what} cannot tell whether ${quoted(text)} is minutes or months. Use min, d or w.`);
  }
  if (parts.length === 0 || !Number.isFinite(ms)) {
    throw new UserError(`${what} takes a duration such as 90s, 5m, 2h or 7d, not ${quoted(text)}.`);
  }
  return Math.round(ms);
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Whether a promise settles within the time. It is left running either way. */
export async function settlesWithin(ms: number, promise: Promise<unknown>): Promise<boolean> {
  const timer = new Timer();
  const settled = await new Promise<boolean>((resolve) => {
    timer.start(ms, () => resolve(false));
    promise.then(() => resolve(true), () => resolve(true));
  });
  timer.cancel();
  return settled;
}

/** A timeout of any length that can be restarted and cancelled. */
export class Timer {
  #id: ReturnType<typeof setTimeout> | null = null;
  #due = { at: 0, fire: (): void => {} };

  get running(): boolean {
    return this.#id !== null;
  }

  start(ms: number, fire: () => void): void {
    this.cancel();
    this.#due = { at: performance.now() + ms, fire };
    this.#id = setTimeout(() => {
      this.#id = null;
      if (ms > MAX_TIMEOUT_MS) this.start(ms - MAX_TIMEOUT_MS, fire);
      else fire();
    }, Math.min(ms, MAX_TIMEOUT_MS));
  }

  /** Stops the clock. Resuming gives it the time that it had left, if it was running. */
  pause(): { resume(): void } {
    const { running } = this;
    const { at, fire } = this.#due;
    const left = Math.max(0, at - performance.now());
    this.cancel();
    return { resume: () => running ? this.start(left, fire) : undefined };
  }

  cancel(): void {
    if (this.#id !== null) clearTimeout(this.#id);
    this.#id = null;
  }
}

/** Whether a condition came true within the time. */
export async function pollUntil(condition: () => boolean, ms: number): Promise<boolean> {
  const giveUpAt = performance.now() + ms;
  while (!condition()) {
    if (performance.now() > giveUpAt) return false;
    await sleep(25);
  }
  return true;
}
