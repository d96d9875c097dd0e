import * as v from "valibot";
import { tryParse } from "../../base/json/narrow.ts";

export const PERMISSIONS = ["ask", "allow", "deny"] as const;
export type Permission = typeof PERMISSIONS[number];

export interface Request {
  kind: "permission" | "input";
  /** Everything that is asked, uncut: the whole command, the edit, the question and its choices. */
  detail: string;
}

export type Answer =
  | { how: "withdrawn" }
  /** No agent takes words with an approval, so they are only recorded. */
  | { how: "allow"; message?: string }
  | { how: "deny"; message: string | null }
  | { how: "reply"; text: string };

const asked = v.object({
  id: v.pipe(v.string(), v.regex(/^r\d{1,12}$/)),
  kind: v.picklist(["permission", "input"]),
  /** All that is asked, uncut and as the agent wrote it. */
  detail: v.string(),
  asked_ms: v.number(),
  closed_ms: v.nullable(v.number()),
  how: v.nullable(v.picklist(["allow", "deny", "reply", "withdrawn"])),
});

/** An entry of `requests.json`: a request put to a person. The open ones are there, and the last few closed. */
export type LoggedRequest = v.InferOutput<typeof asked>;

export function parseRequestLog(json: string | null): LoggedRequest[] {
  const parsed = v.safeParse(v.array(asked), tryParse(json ?? ""));
  return parsed.success ? parsed.output : [];
}

/** A request's text as lines that are safe to show. Controls are spelt out, since removing one could hide a command. */
export function detailLines({ detail }: Pick<LoggedRequest, "detail">): string[] {
  const spelt = detail.toWellFormed().replace(
    /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return spelt.replaceAll("\t", "    ").trimEnd().split("\n");
}
