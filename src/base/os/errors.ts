import { truncateLine } from "../text/sanitise.ts";

const EXIT_USAGE = 2;

/** A user's mistake or a broken machine: reported as one line, with no stack trace. */
export class UserError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT_USAGE) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** The operating system's reason, such as "permission denied", without the call and path that Deno adds. */
export function describeError(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  const reason = /([A-Z][^:]*) \(os error \d+\)/.exec(message)?.[1];
  return reason ? reason[0]!.toLowerCase() + reason.slice(1) : truncateLine(message, 200);
}

/** What to tell a person of any error. */
export function errorMessage(error: unknown): string {
  return error instanceof UserError ? error.message : describeError(error);
}

/** A value in quotes, safe to put in a message. */
export function quoted(value: string): string {
  return `"${truncateLine(value, 200)}"`;
}

export function notOneOf(what: string, value: string, choices: readonly string[]): UserError {
  return new UserError(
    `unknown ${what} ${quoted(value)}.${didYouMean(value, choices)} Use one of: ${choices.join(", ")}.`,
  );
}

/** ` Did you mean "x"?` when one of the choices is a likely typo away, else nothing. */
export function didYouMean(value: string, choices: readonly string[]): string {
  if (value.length > 64) return "";
  let best: string | null = null;
  let fewest = Math.max(2, Math.ceil(value.length / 3)) + 1;
  for (const choice of choices) {
    if (choice.length > 64) continue;
    const edits = value.length > 2 && choice.startsWith(value) ? 1 : editDistance(value, choice);
    if (edits < fewest && edits < choice.length) [best, fewest] = [choice, edits];
  }
  return best === null ? "" : ` Did you mean ${quoted(best)}?`;
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, at) => at);
  for (let row = 0; row < from.length; row++) {
    const edits = [row + 1];
    for (let at = 0; at < to.length; at++) {
      edits.push(Math.min(edits[at]! + 1, above[at + 1]! + 1, above[at]! + (from[row] === to[at] ? 0 : 1)));
    }
    above = edits;
  }
  return above[to.length]!;
}
