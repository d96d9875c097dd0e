import { displayWidth, wrap } from "../../base/text/width.ts";

/** Four or more of a space or of one piece of a frame, with which a program fills its window's width. */
const FILLING = /([ \-=_\u2500-\u259f])\1{3,}/g;

/** An agent's screen in `width` columns. A row that is too wide gives up its filling first, and is then wrapped. */
export function fitScreen(screen: string, width: number): string[] {
  return screen.split("\n").flatMap((row) => {
    const narrowed = withLessFilling(row, displayWidth(row) - width);
    return displayWidth(narrowed) <= width ? narrowed : wrap(narrowed, Math.max(1, width));
  });
}

function withLessFilling(row: string, excess: number): string {
  const longestFirst = [...row.matchAll(FILLING)].map(([run]) => run).sort((a, b) => b.length - a.length);
  for (const run of longestFirst) {
    const cut = Math.max(0, Math.min(excess, run.length - 1));
    row = row.replace(run, run.slice(cut));
    excess -= cut;
  }
  return row;
}
