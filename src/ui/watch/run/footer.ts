import { entryAssurance, type RunEntry } from "../../../monitor/entry.ts";
import { cleanLine, dimSeparator, type DrawContext } from "../../cards/layout.ts";
import { endingStyle } from "../../cards/outcome-style.ts";
import { formatDuration, tildePath } from "../../../base/text/units.ts";
import { displayWidth, fitLine, fitLineEnd, truncateColumns } from "../../../base/text/width.ts";
import { endingEgg } from "../../theme/easter-eggs.ts";
import { alignEnds, type Hint, joinFitting, paintHint } from "../screen-rows.ts";
import { diffHints } from "../diff/hints.ts";
import { nowText } from "../now-text.ts";
import { answerHints, interactiveHints, mergeHints, stopHints } from "../steer/hints.ts";
import type { Search } from "./search.ts";
import type { ViewedRun } from "./viewed-run.ts";

/** Less of a path than this says nothing. */
const MIN_PATH_WIDTH = 24;
/** On a narrower screen the theme's phrase would push out the exit code or the error. */
const HEADLINE_FROM = 100;

export interface Controls {
  /** `following`, or how far down the screen is. */
  position: string;
  following: boolean;
  markdown: boolean;
  hasPlan: boolean;
  /** Null once the record is gone. */
  entry: RunEntry | null;
  search: Pick<Search, "draft" | "query" | "status" | "failed">;
}

/** What the run is doing, or how it ended. `trouble` says why the screen may be out of date, and takes its place. */
export function nowRow({ entry, gone }: ViewedRun, trouble: string | null, now: number, context: DrawContext): string {
  const { look, width } = context;
  if (gone) return look.paint.warn(fitLine("the record is gone", width, look.marks.ellipsis));
  if (trouble !== null) return look.paint.warn(fitLine(trouble, width, look.marks.ellipsis));
  const { state } = entry;
  const parts = [fitLine(nowText(entry, now, look), width, look.marks.ellipsis)];
  if (state?.status === "ended") {
    const { mark, word, headline, paint } = endingStyle(state.outcome?.kind ?? null, entryAssurance(entry), look);
    const exit = state.outcome?.exit ?? null;
    const phrase = width >= HEADLINE_FROM ? paint(headline) : "";
    parts.unshift(
      paint(`${mark} ${word}`),
      phrase,
      exit === null ? "" : `exit ${exit}`,
      formatDuration(state.elapsed_s),
    );
    if (entryAssurance(entry) !== "doubted") parts.push(look.paint.egg(endingEgg(state, look, "watcher") ?? ""));
  }
  return truncateColumns(parts.filter(Boolean).join(dimSeparator(look)), width, look.marks.ellipsis);
}

/** The search prompt while it is open; else the position, the keys and the record's path, as far as they fit. */
export function controlsRow(controls: Controls, dir: string, context: DrawContext): string {
  const { look: { paint, marks }, width, home } = context;
  const { draft, query, status, failed } = controls.search;
  const hint = (each: Hint): string => paintHint(each, context.look);
  if (draft !== null) {
    // The bar keeps a space that was just typed from being trimmed.
    const typed = fitLineEnd(`/${draft}|`, width, marks.ellipsis).slice(0, -1);
    return alignEnds(
      `${typed}${paint.accent("_")}`,
      [`${hint(["enter", "find"])}  ${hint(["esc", "cancel"])}`],
      context,
    );
  }
  const position = (controls.following ? paint.ok : paint.warn)(controls.position);
  const progress = (failed ? paint.warn : paint.dim)(fitLine(status, width, marks.ellipsis));
  const sought = query && paint.accent(fitLine(`/${query}`, Math.floor(width / 3), marks.ellipsis));
  const lead = status === "" ? [position, sought] : [progress, sought, position];
  const left = joinFitting([...lead, ...hintsFor(controls).map(hint)], width, "  ");
  const room = width - displayWidth(left) - 3;
  const path = room < MIN_PATH_WIDTH ? "" : fitLineEnd(tildePath(cleanLine(dir), home), room, marks.ellipsis);
  return alignEnds(left, [paint.dim(path)], context);
}

/** Lists the key hints, the most useful first, since a narrow screen drops the last. */
function hintsFor({ following, markdown, hasPlan, search, entry }: Controls): Hint[] {
  const resume: Hint[] = following ? [] : [["G", "end"]];
  if (search.query !== "") return [["n/N", "down/up"], ["esc", "clear"], ...resume, ["?", "help"]];
  const plan: Hint[] = hasPlan ? [["p", "plan"]] : [];
  return [
    ...answerHints(entry),
    ...resume,
    ["?", "help"],
    ["esc", "back"],
    ...interactiveHints(entry),
    ...diffHints(entry),
    ...stopHints(entry),
    ...mergeHints(entry),
    ["/", "search"],
    ["e", "explain"],
    ["m", markdown ? "plain" : "markdown"],
    ...plan,
    ["q", "quit"],
  ];
}
