import { liveElapsed, type RunState } from "../../model/state/run-state.ts";
import { formatDuration } from "../../base/text/units.ts";
import { displayWidth, fitLine } from "../../base/text/width.ts";
import type { Look } from "../theme/look.ts";
import { cleanLine, type DrawContext, flow, spaced } from "./layout.ts";
import {
  activeItem,
  compactionsPhrase,
  contextPhrase,
  countsPhrase,
  currentWork,
  placePhrase,
  planPhrase,
} from "./run-phrases.ts";

const ACTIVE_WIDTH = 40;
const NOW_WIDTH = 50;

/** Where the run stands, for someone who has just looked back at a pane whose header scrolled away. */
export function statusCard(state: RunState, now: number, context: DrawContext): string[] {
  const { marks, paint } = context.look;
  const plan = planPhrase(state, context.look);
  const active = fitLine(activeItem(state), ACTIVE_WIDTH, marks.ellipsis);
  const phrases = [
    `${marks.divider} ${formatDuration(liveElapsed(state, now))}`,
    placePhrase(state),
    plan && active ? `${plan}: ${active}` : plan,
    nowPhrase(state, context.look),
    countsPhrase(state),
    contextPhrase(state),
    compactionsPhrase(state),
  ];
  return flow(phrases.map((text) => ({ text, paint: paint.dim })), displayWidth(marks.divider) + 1, context);
}

function nowPhrase(state: RunState, { words, marks }: Look): string {
  const short = (text: string | null): string => fitLine(text ?? "", NOW_WIDTH, marks.ellipsis);
  if (state.waiting) return spaced(words.wait, cleanLine(state.waiting.kind), short(state.waiting.text));
  const work = currentWork(state);
  if (work !== "") return spaced(words.step, short(work));
  if (state.activity.kind === "think") return "thinking";
  const last = short(state.activity.text);
  return last && `last ${last}`;
}
