import { wrap } from "../../base/text/width.ts";
import { fitScreen } from "../cards/agent-screen.ts";
import { healthStyle } from "../cards/health-style.ts";
import { entryFor, type Model, type Overlay } from "./model.ts";
import { alignEnds, type Hint } from "./screen-rows.ts";
import { fullName } from "./steer/dialog-view.ts";
import { answerHints, attachHints, sendHints } from "./steer/hints.ts";

type ScreenOverlay = Extract<Overlay, { kind: "screen" }>;

/** Whose screen this is, and its health, which the screen itself is no evidence of. */
export function peekHeading(model: Model, { key, problem }: ScreenOverlay, width: number): string {
  const { look, home } = model;
  const entry = entryFor(model, key);
  if (!entry) return look.paint.title("Screen");
  const { mark, plain, paint } = healthStyle(entry.health, look);
  const left = `${look.paint.title(fullName(entry))}  ${paint(`${mark} ${plain}`)}`;
  const rights = problem === null ? ["live screen, view only", "view only"] : ["not live"];
  return alignEnds(left, rights.map(problem === null ? look.paint.dim : look.paint.warn), { look, width, home });
}

/** The screen. One that can no longer be read is dimmed, above the reason. */
export function peekRows(
  { look: { paint, marks } }: Model,
  { screen, problem }: ScreenOverlay,
  width: number,
): string[] {
  const rows = screen ? fitScreen(screen, width) : [];
  if (problem !== null) return [...rows.map(paint.dim), "", ...wrap(`${marks.warn} ${problem}`, width).map(paint.warn)];
  return screen ? rows : [paint.dim(screen === null ? `Reading${marks.ellipsis}` : "The screen is empty.")];
}

export function peekHints(model: Model, { key }: ScreenOverlay): Hint[] {
  const entry = entryFor(model, key);
  return [...answerHints(entry), ...sendHints(entry), ...attachHints(entry)];
}
