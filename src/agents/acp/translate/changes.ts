import { compactJson, type JsonObject } from "../../../base/json/narrow.ts";
import { BoundedMap } from "../../narrator/bounded-map.ts";

/** The fields in which work shows. `_meta` is not one: that is where agents put their heartbeats. */
const WORK_FIELDS = [
  ...["status", "state", "title", "content", "locations", "rawInput", "rawOutput", "output", "exitStatus", "used"],
];
const CLOCK_FIELD = /"\w{0,20}(?:elapsed|duration|timestamp|heartbeat|updated_?at)\w{0,20}":(?:"[^"]{0,40}"|[\d.]+)/gi;
const CLOCK_TEXT =
  /\b(?:\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|secs?|seconds?|m|mins?|minutes?|h) ?){1,3}\b|\b\d\d?(?::\d\d){1,2}\b/g;

/** Tells an update that brings news from one that repeats itself or only moves a clock on. */
export class Changes {
  readonly #seen = new BoundedMap<number, number>(16_384);

  /** `subject` names what the update is about, such as one tool call. */
  isNews(subject: string, update: JsonObject): boolean {
    let isNews = false;
    for (const field of WORK_FIELDS) {
      if (update[field] === undefined || update[field] === null) continue;
      const key = hash(`${field} ${subject}`);
      const value = hash(compactJson(update[field]).replace(CLOCK_FIELD, "").replace(CLOCK_TEXT, "0"));
      isNews ||= this.#seen.get(key) !== value;
      this.#seen.set(key, value);
    }
    return isNews;
  }
}

/** FNV-1a. A tool's output can be large, so only this is kept of it. */
function hash(text: string): number {
  let sum = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
  return sum;
}
