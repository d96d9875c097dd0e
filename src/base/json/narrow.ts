// Narrowing for JSON that nobody has vouched for. Each function answers null or empty for a value of another type.

export type JsonObject = Readonly<Record<string, unknown>>;

const EMPTY: JsonObject = Object.freeze({});

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : EMPTY;
}

export function asArray(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asString(value: unknown): string | null {
  return typeof value === "string" ? value : null;
}

export function asNumber(value: unknown): number | null {
  return typeof value === "number" && Number.isFinite(value) ? value : null;
}

/** An identifier, which some programs write as a number. */
export function asId(value: unknown): string | null {
  return typeof value === "number" ? String(value) : asString(value);
}

/** The first of the values that is a string with something in it. */
export function firstText(...values: unknown[]): string | null {
  return values.find((value): value is string => typeof value === "string" && value.trim() !== "") ?? null;
}

/** The value that a JSON text holds, or undefined when it is not JSON. */
export function tryParse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A parsed value as JSON again, for a person to read. */
export function compactJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return "(too deeply nested to show)";
  }
}

export const MAX_NESTING = 200;

/** Whether a value is nested so deeply that `JSON.stringify`, unlike `JSON.parse`, could run out of stack. */
export function isTooDeep(value: unknown, room: number = MAX_NESTING): boolean {
  if (typeof value !== "object" || value === null) return false;
  return room === 0 || Object.values(value).some((member) => isTooDeep(member, room - 1));
}
