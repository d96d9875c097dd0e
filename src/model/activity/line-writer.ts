import type { Activity } from "./activity.ts";
import { encode } from "./encode.ts";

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
