import type { Look, Paint } from "../theme/look.ts";

export interface OutcomeStyle {
  mark: string;
  word: string;
  paint: Paint;
}

/** How an outcome is shown. One that is missing or not known never looks like a success. */
export function outcomeStyle(kind: string | null, { marks, words, paint }: Look): OutcomeStyle {
  switch (kind) {
    case "success":
      return { mark: marks.done, word: words.report.success, paint: paint.ok };
    case "failed":
    case "error":
      return { mark: marks.error, word: words.report[kind], paint: paint.err };
    case "crashed":
      return { mark: marks.error, word: "crashed", paint: paint.err };
    case "cancelled":
      return { mark: marks.warn, word: words.report.cancelled, paint: paint.warn };
    case "exited":
      return { mark: marks.idle, word: words.report.exited, paint: paint.title };
    default:
      return { mark: marks.unknown, word: words.report.ended, paint: paint.warn };
  }
}
