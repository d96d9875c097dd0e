import * as v from "valibot";
import { tryParse } from "../../base/json/narrow.ts";
import { ANSWER_KINDS, type AnswerKind } from "../activity/activity.ts";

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

/** The most requests that may wait for a person at once. */
export const MAX_OPEN_REQUESTS = 1000;
const CLOSED_KEPT = 10;

const loggedRequest = v.object({
  id: v.pipe(v.string(), v.regex(/^r\d{1,12}$/)),
  kind: v.picklist(["permission", "input"]),
  /** All that is asked, uncut and as the agent wrote it. */
  detail: v.string(),
  asked_ms: v.number(),
  closed_ms: v.nullable(v.number()),
  how: v.nullable(v.picklist(ANSWER_KINDS)),
});

/** An entry of `requests.json`: a request put to a person. The open ones are there, and the last few closed. */
export type LoggedRequest = v.InferOutput<typeof loggedRequest>;

export function parseRequestLog(json: string | null): LoggedRequest[] {
  const parsed = v.safeParse(v.array(loggedRequest), tryParse(json ?? ""));
  return parsed.success ? parsed.output : [];
}

/** The requests of one run, as `requests.json` holds them. */
export class RequestLog {
  #entries: LoggedRequest[];
  #count = 0;
  readonly #save: (entries: LoggedRequest[]) => void;

  /** `save` is called at each change, before any line tells of it. */
  constructor(save: (entries: LoggedRequest[]) => void = () => {}, entries: LoggedRequest[] = []) {
    this.#save = save;
    this.#entries = entries;
  }

  /** Oldest first. */
  get open(): LoggedRequest[] {
    return this.#entries.filter(({ how }) => how === null);
  }

  /** An id that this log has not given before. */
  newId(): string {
    return `r${++this.#count}`;
  }

  add(id: string, { kind, detail }: Request, now: number): void {
    this.#save(this.#entries = [...this.#entries, { id, kind, detail, asked_ms: now, closed_ms: null, how: null }]);
  }

  close(id: string, how: AnswerKind, now: number): void {
    const request = this.open.find((each) => each.id === id);
    if (!request) return;
    const closed = [...this.#entries.filter((each) => each.how !== null), { ...request, closed_ms: now, how }];
    this.#save(this.#entries = [...closed.slice(-CLOSED_KEPT), ...this.open.filter((each) => each !== request)]);
  }
}

/** A request's text as lines that are safe to show. Controls are spelt out, since removing one could hide a command. */
export function detailLines({ detail }: Pick<LoggedRequest, "detail">): string[] {
  const spelt = detail.toWellFormed().replace(
    /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return spelt.replaceAll("\t", "    ").trimEnd().split("\n");
}
