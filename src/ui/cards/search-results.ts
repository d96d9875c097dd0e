import type { Match } from "../../actions/search/record-matches.ts";
import type { Gap, Hit } from "../../actions/search/search.ts";
import { plural } from "../../base/text/units.ts";
import { displayWidth, fitLine, padEnd, truncateColumns } from "../../base/text/width.ts";
import { labelForTask } from "../../model/state/header.ts";
import { entryAssurance } from "../../monitor/entry.ts";
import { shortRunWord } from "../../monitor/requests.ts";
import { healthStyle } from "./health-style.ts";
import { cleanLine, type DrawContext, separated } from "./layout.ts";
import { formatAge } from "./report-screen.ts";

const LABEL_WIDTH = 9;
const MAX_NAMED = 5;

/** A run, by the word that commands take, and its matching lines. */
export function hitRows({ entry, matches, left }: Hit, now: number, context: DrawContext): string[] {
  const { look, width } = context;
  const { dim, accent, title } = look.paint;
  const { mark, brief, paint } = healthStyle(entry.health, look, entryAssurance(entry));
  const { name, state, changed, open } = entry;
  const lead = `${paint(`${mark} ${brief}`)}  ${accent(shortRunWord(entry))}  `;
  const age = open || changed === null ? "" : `${formatAge(now - changed)} ago`;
  const room = Math.max(0, width - displayWidth(lead));
  const about = fitLine(
    separated(look, age, cleanLine(state?.project.name), cleanLine(state?.agent)),
    Math.floor(room * 0.6),
    look.marks.ellipsis,
  );
  const label = fitLine(
    cleanLine(name ?? labelForTask(state?.task ?? "")),
    Math.max(0, room - displayWidth(about) - 2),
    look.marks.ellipsis,
  );
  return [
    (lead + [title(label), dim(about)].filter(Boolean).join("  ")).trimEnd(),
    ...matches.map((match) => `  ${padEnd(dim(match.in), LABEL_WIDTH)}  ${excerpt(match, context)}`),
    ...left > 0 ? [`  ${dim(`and ${left} more`)}`] : [],
  ];
}

/** As much of the line as fits, with the match in view. */
function excerpt({ text, start, end }: Match, { look: { paint, marks }, width }: DrawContext): string {
  const room = Math.max(12, width - LABEL_WIDTH - 4);
  const found = truncateColumns(text.slice(start, end), room - 4, marks.ellipsis);
  const spare = room - displayWidth(found);
  const roomBefore = Math.max(Math.floor(spare / 3), spare - displayWidth(text.slice(end)));
  let before = [...text.slice(0, start)];
  const isCut = displayWidth(before.join("")) > roomBefore;
  if (isCut) before = roomBefore > 0 ? before.slice(-roomBefore) : [];
  while (isCut && before.length > 0 && displayWidth(marks.ellipsis + before.join("")) > roomBefore) before.shift();
  const head = (isCut ? marks.ellipsis : "") + before.join("");
  return head + paint.warn(found) +
    truncateColumns(text.slice(end), Math.max(0, spare - displayWidth(head)), marks.ellipsis);
}

/** One sentence for each machine, and one for all the records with the same kind of trouble. */
export function gapSentences(gaps: readonly Gap[]): string[] {
  const alike = Map.groupBy(
    gaps,
    ({ run, reason }, at) => run === null ? at : reason.replace(/\d+ (changed file)s?/, "some $1s"),
  );
  return [...alike].map(([reason, [first, ...others]]) => {
    if (first!.run === null) return `${first!.machine ?? "this machine"} was not searched: ${first!.reason}.`;
    if (others.length === 0) return `${first!.run} was not searched in full: ${first!.reason}.`;
    const runs = [first!, ...others].map(({ run }) => run);
    const named = runs.slice(0, MAX_NAMED).join(", ") + (runs.length > MAX_NAMED ? ", ..." : "");
    return `${plural(runs.length, "run")} were not searched in full (${named}). For each, ${reason}.`;
  });
}
