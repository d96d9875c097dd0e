import type { Assurance } from "../../model/state/assurance.ts";
import { assuranceStyle } from "./assurance-style.ts";
import { looksLikeSuccess } from "../theme/label-guard.ts";
import { BASE_WORDS } from "../theme/theme.ts";
import { type Look, type Paint, sgr } from "../theme/look.ts";

export interface OutcomeStyle {
  mark: string;
  /** The plain word, which no theme can change. */
  word: string;
  /** The theme's phrase to go beside the plain word, or "". */
  headline: string;
  paint: Paint;
}

/** How an outcome is shown. One that is missing or not known never looks like a success. */
export function outcomeStyle(kind: string | null, { marks, words, paint, decor }: Look): OutcomeStyle {
  const style = (key: keyof typeof words.report, mark: string, tint: Paint): OutcomeStyle => {
    const word = BASE_WORDS.report[key];
    const phrase = words.report[key];
    const hidden = phrase === word || (key !== "success" && looksLikeSuccess(phrase, words.report.success));
    return { mark, word, headline: hidden ? "" : phrase, paint: tint };
  };
  switch (kind) {
    case "success":
      return style(kind, marks.done, paint.ok);
    case "failed":
    case "error":
      return style(kind, marks.error, paint.err);
    case "crashed":
      return { mark: marks.error, word: "crashed", headline: "", paint: paint.err };
    case "cancelled":
      return style(kind, marks.warn, paint.warn);
    case "exited":
      // A theme's title colour may be that of the background; the terminal's own text colour cannot be.
      return style(kind, marks.idle, decor ? sgr("1") : paint.title);
    default:
      return style("ended", marks.unknown, paint.warn);
  }
}

/** The same for a run. A success that is doubted or stale loses the theme's cheer. */
export function endingStyle(kind: string | null, assurance: Assurance | null, look: Look): OutcomeStyle {
  const style = outcomeStyle(kind, look);
  const assured = assuranceStyle(assurance, look);
  if (!assured) return style;
  return {
    ...assured,
    word: `${style.word}, ${assured.word}`,
    headline: assurance === "checked" ? style.headline : "",
  };
}
