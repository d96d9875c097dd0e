import { explanationRows } from "../cards/explanation.ts";
import { displayWidth, sliceColumns, wrap } from "../../base/text/width.ts";
import { hintRow, padRows, ruleRow } from "./screen-rows.ts";
import { helpRows } from "./help.ts";
import type { Model, Overlay } from "./model.ts";
import { peekHeading, peekHints, peekRows } from "./peek-view.ts";
import { stripStyles } from "./run/wrap-lines.ts";

const BORDER_ROWS = 3;

type Extent = { rows: string[]; page: number; furthest: number };

/** The help, an explanation or an agent's screen, as a page that scrolls. */
export function overlayView(model: Model, overlay: Overlay, width: number, height: number): string[] {
  const { look } = model;
  const { rows, page, furthest } = overlayExtent(model, overlay, width, height);
  const top = Math.min(overlay.scroll, furthest);
  return [
    ...overlay.kind === "screen"
      ? [peekHeading(model, overlay, width), ruleRow(look, width, "", top > 0 ? `${top} above` : "")]
      : [ruleRow(look, width, overlay.kind)],
    ...padRows(rows.slice(top), page),
    ruleRow(look, width, "", top < furthest ? `${furthest - top} more` : ""),
    hintRow(
      [
        ...overlay.kind === "screen" ? peekHints(model, overlay) : [],
        ...furthest > 0 ? [["j/k", "scroll"] as const] : [],
        ["esc", "back"],
        ["q", "quit"],
      ],
      look,
      width,
    ),
  ].slice(0, height).map((row) => sliceColumns(row, width));
}

/** Lays an overlay out: its rows, how many of them fit on a page, and how far it can scroll. */
export function overlayExtent(model: Model, overlay: Overlay, width: number, height: number): Extent {
  const rows = content(model, overlay, width);
  const page = Math.max(1, height - BORDER_ROWS - Number(overlay.kind === "screen"));
  return { rows, page, furthest: Math.max(0, rows.length - page) };
}

function content(model: Model, overlay: Overlay, width: number): string[] {
  const { look, home } = model;
  if (overlay.kind === "screen") return peekRows(model, overlay, width);
  if (overlay.kind === "help") return helpRows(look, width);
  const { explanation } = overlay;
  if (explanation === "pending") return [look.paint.dim(`Reading${look.marks.ellipsis}`)];
  if (explanation === "gone") return wrap("This record is gone: it has been deleted.", width);
  // An explanation is where a theme's word is looked up, so it uses the plain one.
  const plain = { ...look, words: { ...look.words, states: {} } };
  // A command is left whole for a terminal to wrap, and this screen does not.
  return explanationRows(explanation, { look: plain, width, home }).flatMap((row) =>
    displayWidth(row) <= width
      ? row
      : wrap(stripStyles(row), Math.max(1, width - 2)).map((line) => `  ${look.paint.accent(line)}`)
  );
}
