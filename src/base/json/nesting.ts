// `JSON.parse` copes with any depth of nesting, but `JSON.stringify` can run out of stack.

export const MAX_NESTING = 200;

export function isTooDeep(value: unknown, room: number = MAX_NESTING): boolean {
  if (typeof value !== "object" || value === null) return false;
  return room === 0 || Object.values(value).some((member) => isTooDeep(member, room - 1));
}

/** A parsed value as JSON again, for a person to read. */
export function compactJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return "(too deeply nested to show)";
  }
}
