// Recognises a usage limit in the words of an API's error, which is all that most agents pass on.

import type { UsageLimit } from "../../model/state/usage-limit.ts";
import { wholeDetail } from "./short-text.ts";

const LIMIT = new RegExp(
  [
    /(usage|rate)[ _-]?limit|too many requests|resource.exhausted/,
    /hit your (\w+ )?limit|exhausted your (daily quota|capacity)|quota will reset/,
    /(^|(status|code|error|http)\W{1,3})429\b/,
  ].map(({ source }) => source).join("|"),
  "i",
);
/** An empty account also gives a 429, and no wait fills it. */
const NEEDS_MONEY = /insufficient.(quota|balance|credit)|credit balance|out of credits|plan and billing/i;

const MONTHS = "janfebmaraprmayjunjulaugsepoctnovdec";
const CLOCK =
  /(?:try again at|resets(?: at)?) (?:([a-z]{3}) (\d\d?)(?:st|nd|rd|th)?(?:, (\d{4})|,| at)? )?(\d\d?)(?::(\d\d))?\s?([ap])m(?: \(([\w/+-]+)\))?/i;
const DELAY = /(?:try again in|retry in|resets? (?:after|in)) ~?((?:[\d.]{1,12} ?[a-z]+,? ?){1,4})/i;
const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };

/** The limit that a turn failed of. Only an API's errors are read: other causes may quote the model or a tool. */
export function limitInError(subtype: string, cause: unknown): UsageLimit | null {
  const text = wholeDetail(cause).slice(0, 4000);
  if (subtype === "rate_limit") return { resetsMs: findReset(text) };
  return subtype === "error" || subtype === "api_error" ? findLimit(text) : null;
}

/** The limit that an error tells of; null for any other error. */
export function findLimit(error: string, now: number = Date.now()): UsageLimit | null {
  return LIMIT.test(error) && !NEEDS_MONEY.test(error) ? { resetsMs: findReset(error, now) } : null;
}

/** The time in `try again at 4:58 PM`, `resets 5pm (Europe/Paris)` or `reset after 1h2m`. */
export function findReset(error: string, now: number = Date.now()): number | null {
  const clock = CLOCK.exec(error);
  if (clock) return readClock(clock, now);
  const delay = [...(DELAY.exec(error)?.[1] ?? "").toLowerCase().matchAll(/([\d.]+) ?([a-z]+)/g)]
    .reduce((sum, [, amount, unit]) => sum + Number(amount) * (/^(ms|mil)/.test(unit!) ? 1 : UNIT_MS[unit![0]!]!), 0);
  return delay > 0 ? now + delay : null;
}

/** A time with no zone is the agent's local one, and so ours. Its seconds were dropped, so this is its minute's end. */
function readClock([, month, day, year, hour, minute, half, zone]: string[], now: number): number | null {
  try {
    const today = Temporal.Instant.fromEpochMilliseconds(now).toZonedDateTimeISO(zone ?? Temporal.Now.timeZoneId());
    const time = today.with({
      ...month && { month: MONTHS.indexOf(month.toLowerCase()) / 3 + 1, day: Number(day) },
      ...year && { year: Number(year) },
      ...{ hour: Number(hour) % 12 + (half!.toLowerCase() === "p" ? 12 : 0), minute: Number(minute ?? 0) },
      ...{ second: 0, millisecond: 0 },
    }, { overflow: "reject" }).add({ minutes: 1 });
    // A time that has only just passed is a clock that is a little off, and not tomorrow's.
    const isNext = !year && time.epochMilliseconds < now - (month ? UNIT_MS.d! : UNIT_MS.h!);
    return (isNext ? time.add(month ? { years: 1 } : { days: 1 }) : time).epochMilliseconds;
  } catch {
    return null;
  }
}
