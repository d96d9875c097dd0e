import { type Health, HEALTHS } from "../../model/health/health.ts";
import { didYouMean, quoted, UserError } from "../../base/os/errors.ts";
import { parseDuration } from "../../base/os/time.ts";

export function durationFlag(name: string, value: string | undefined): number | undefined {
  return value === undefined ? undefined : parseDuration(value, `--${name}`);
}

export function choiceFlag<Choice extends string>(
  name: string,
  value: string | undefined,
  choices: readonly Choice[],
): Choice | undefined {
  if (value === undefined || choices.includes(value as Choice)) return value as Choice | undefined;
  throw new UserError(
    `--${name} cannot be ${quoted(value)}.${didYouMean(value, choices)} Use one of: ${choices.join(", ")}.`,
  );
}

export function countFlag(name: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!/^\d{1,9}$/.test(value)) throw new UserError(`--${name} takes a whole number, not ${quoted(value)}.`);
  return Number(value);
}

/** One health, or several separated by commas. */
export function healthsFlag(name: string, value: string | undefined): Health[] | undefined {
  return value?.split(",").map((health) => choiceFlag(name, health.trim(), HEALTHS)!);
}

/** Bytes for `500M`, `2G`, `1.5GiB` or a bare number. A kilobyte is 1024 bytes, however it is written. */
export function sizeFlag(name: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  const match = /^(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?$/i.exec(value);
  if (!match) throw new UserError(`--${name} takes a size such as 500M or 2G, not ${quoted(value)}.`);
  return Number(match[1]) * 1024 ** " kmgt".indexOf(match[2]?.toLowerCase() ?? " ");
}

/** Dollars for `20`, `2.50` or `$20`. */
export function dollarsFlag(name: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  const dollars = Number(/^\$?(\d{1,9}(?:\.\d+)?|\.\d+)$/.exec(value.trim())?.[1]);
  if (dollars > 0) return dollars;
  throw new UserError(`--${name} takes a number of dollars above 0, such as 20 or 2.50, not ${quoted(value)}.`);
}
