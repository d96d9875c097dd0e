import { type Activity, type Tag, USAGE_KEYS } from "./activity.ts";
import { encodeFacts } from "./facts.ts";

/** Every activity but prose: the ones that are written as a tag line. */
export type Tagged = Exclude<Activity, { kind: "text" }>;

/** The line form of a batch, as stored in `display.txt`. */
export function encode(activities: readonly Activity[]): string {
  let lines = "";
  for (const activity of activities) {
    if (activity.kind === "text") {
      lines += activity.endsLine ? `${activity.text}\n` : activity.text;
      continue;
    }
    const body = lineBody(activity);
    lines += body === "" ? `[${lineTag(activity)}]\n` : `[${lineTag(activity)}] ${body}\n`;
  }
  return lines;
}

/** Encodes batches from several speakers into one file, where a tag line may arrive in the middle of a line of prose. */
export class LineWriter {
  #midLine = false;
  #proseWasCut = false;

  encode(activities: readonly Activity[]): string {
    const safe: Activity[] = [];
    for (const activity of activities) {
      if (activity.kind !== "text") {
        if (this.#midLine) safe.push({ kind: "text", text: "", endsLine: true });
        this.#proseWasCut ||= this.#midLine;
        this.#midLine = false;
        safe.push(activity);
        continue;
      }
      // The rest of a cut line lands in column 0, where it could read as a tag.
      safe.push(this.#proseWasCut ? { ...activity, text: ` ${activity.text}` } : activity);
      this.#proseWasCut = false;
      this.#midLine = !activity.endsLine;
    }
    return encode(safe);
  }
}

/** The tag that starts an activity's line. */
export function lineTag(activity: Tagged): Tag {
  if (activity.kind === "malformed") return activity.tag;
  return activity.kind === "start" || activity.kind === "result" ? "run" : activity.kind;
}

/** What follows the tag on an activity's line. */
export function lineBody(activity: Tagged): string {
  switch (activity.kind) {
    case "start":
      return words(activity.agent, activity.model, "session", activity.session);
    case "result":
      return words("result", activity.subtype, activity.tail);
    case "tool":
      return `${activity.name} ${activity.arg}`;
    case "done":
      return activity.name;
    case "error":
    case "warn":
    case "note":
    case "step":
      return activity.text;
    case "think":
    case "say":
    case "idle":
      return "";
    case "usage":
      return words(
        ...USAGE_KEYS.map((key) => activity.usage[key] === undefined ? "" : `${key}=${activity.usage[key]}`),
      );
    case "wait":
      return words(waitsForPerson(activity.reason) ? `${activity.reason}:` : activity.reason, activity.text);
    case "asked":
      return activity.id;
    case "answered":
      return `${activity.id} ${activity.how}`;
    case "todo":
      return words(`${activity.index}/${activity.total}`, activity.status, activity.text);
    case "metric":
      return words(`${activity.name}=${activity.value}`, activity.unit);
    case "stage":
      return words(`${activity.index}/${activity.total}`, activity.name);
    case "fact":
      return encodeFacts(activity.facts);
    case "end":
      return words(
        `${activity.outcome} exit ${activity.exit}`,
        activity.elapsedSeconds === null ? "" : `elapsed ${activity.elapsedSeconds}s`,
        activity.record === null ? "" : `record ${activity.record}`,
      );
    case "malformed":
      return activity.body;
  }
}

/** Whether a wait of this kind lasts until someone answers. Retries and compaction pass by themselves. */
export function waitsForPerson(waitReason: string): boolean {
  return waitReason === "permission" || waitReason === "input";
}

function words(...parts: (string | null)[]): string {
  return parts.filter(Boolean).join(" ");
}
