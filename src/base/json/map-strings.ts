import { isObject } from "./narrow.ts";

/** A copy of plain data, with each string changed, in the order in which JSON would give them. */
export function mapStrings<Data>(data: Data, change: (text: string) => string, { keys = false } = {}): Data {
  if (typeof data === "string") return change(data) as Data;
  if (Array.isArray(data)) return data.map((member) => mapStrings(member, change, { keys })) as Data;
  if (!isObject(data)) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, member]) => [keys ? change(key) : key, mapStrings(member, change, { keys })]),
  ) as Data;
}
