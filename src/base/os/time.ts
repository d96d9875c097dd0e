import { quoted, UserError } from "./errors.ts";

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** `setTimeout` fires at once when given more than this. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Milliseconds for `90s`, `5m`, `1h30m` or `7d`. `what` names the option in the error. */
export function parseDuration(text: string, what: string): number {
  const parts = /^(\d+(\.\d+)?(ms|s|m|h|d))+$/.test(text) ? [...text.matchAll(/([\d.]+)([a-z]+)/g)] : [];
  const ms = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * UNIT_MS[unit!]!, 0);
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

  get running(): boolean {
    return this.#id !== null;
  }

  start(ms: number, fire: () => void): void {
    this.cancel();
    this.#id = setTimeout(() => {
      this.#id = null;
      if (ms > MAX_TIMEOUT_MS) this.start(ms - MAX_TIMEOUT_MS, fire);
      else fire();
    }, Math.min(ms, MAX_TIMEOUT_MS));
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
