import { judgeAssurance } from "../../model/state/assurance.ts";
import { liveElapsed, type RunState } from "../../model/state/run-state.ts";
import { formatDuration } from "../../base/text/units.ts";
import { displayWidth, fillsLastRow, truncateColumns } from "../../base/text/width.ts";
import type { Look } from "../theme/look.ts";
import { cleanLine, type DrawContext, separated, spaced } from "./layout.ts";
import { endingStyle } from "./outcome-style.ts";
import { activeItem, countsPhrase, currentWork, placePhrase, planPhrase } from "./run-phrases.ts";

export type TerminalSize = ReturnType<typeof Deno.consoleSize>;

const FOOTER_ROWS = 2;
const MIN_TERMINAL_ROWS = 6;
/** Less of the project's name than this says nothing, so the room goes to the figures. */
const MIN_PLACE_WIDTH = 6;

const SAVE_CURSOR = "\x1b7";
const RESTORE_CURSOR = "\x1b8";
/** Moves down, scrolling if need be. Unlike a newline, it keeps the cursor's column. */
const INDEX = "\x1bD";
const MAKE_ROOM = `${INDEX.repeat(FOOTER_ROWS)}\x1b[${FOOTER_ROWS}A`;
/** A cursor restored to a full row forgets that it was about to wrap, and would overwrite the last character. */
const WRAP_NOW = " \b";
/** Wherever a resize has moved the footer, it is still below the cursor, and nothing else is. */
const RELEASE = `${SAVE_CURSOR}\x1b[r${RESTORE_CURSOR}\x1b[J`;

/** Two status rows kept under the scrolling pane. It does no writing itself: each method returns what to write. */
export class PinnedFooter {
  readonly #look: Look;
  #size: TerminalSize | null = null;
  #shown: readonly string[] = [];

  constructor(context: DrawContext) {
    this.#look = context.look;
  }

  /** Leaves the cursor where the pane's text goes on. In the middle of a line, pass the presenter's `unfinishedLine`. */
  draw(state: RunState | null, size: TerminalSize, now: number, unfinishedLine: string = ""): string {
    const update = this.#update(state, size, now);
    return update !== "" && fillsLastRow(unfinishedLine, size.columns) ? WRAP_NOW + update : update;
  }

  #update(state: RunState | null, size: TerminalSize, now: number): string {
    if (size.rows < MIN_TERMINAL_ROWS || size.columns < 2) return this.remove();
    const lastPaneRow = size.rows - FOOTER_ROWS;
    let out = "";
    if (size.rows !== this.#size?.rows || size.columns !== this.#size.columns) {
      out = `${this.remove()}${MAKE_ROOM}${SAVE_CURSOR}\x1b[1;${lastPaneRow}r${RESTORE_CURSOR}`;
      this.#size = { ...size };
    }
    // Some terminals scroll when the very last cell is written.
    const rows = footerRows(state, now, size.columns - 1, this.#look);
    const changes = rows.map((row, at) => row === this.#shown[at] ? "" : `\x1b[${lastPaneRow + 1 + at};1H\x1b[2K${row}`)
      .join("");
    this.#shown = rows;
    return changes === "" ? out : `${out}${SAVE_CURSOR}${changes}${RESTORE_CURSOR}`;
  }

  /** Gives the whole screen back. Safe to call at any time, and more than once. */
  remove(): string {
    if (!this.#size) return "";
    this.#size = null;
    this.#shown = [];
    return RELEASE;
  }
}

function footerRows(state: RunState | null, now: number, width: number, look: Look): string[] {
  const { paint, marks } = look;
  const rows = state
    ? [totalsRow(state, now, width, look), doingRow(state, look)]
    : ["", paint.dim(`${marks.idle} no status yet`)];
  return rows.map((row) => truncateColumns(row, width, marks.ellipsis));
}

/** Draws the project and the totals. The project gives way before the figures do. */
function totalsRow(state: RunState, now: number, width: number, look: Look): string {
  const { paint, marks } = look;
  const figures = separated(
    look,
    formatDuration(liveElapsed(state, now)),
    planPhrase(state, look),
    countsPhrase(state),
  );
  const room = width - displayWidth(` ${marks.separator} ${figures}`);
  const place = room < MIN_PLACE_WIDTH ? "" : truncateColumns(placePhrase(state), room, marks.ellipsis);
  return separated(look, paint.accent(place), paint.title(figures));
}

function doingRow(state: RunState, look: Look): string {
  const { paint, marks, words } = look;
  if (state.status === "ended") {
    const style = endingStyle(state.outcome?.kind ?? null, judgeAssurance(state), look);
    return style.paint(`${style.mark} ended`);
  }
  if (state.waiting) {
    return spaced(
      paint.warn(spaced(marks.wait, words.wait, cleanLine(state.waiting.kind))),
      cleanLine(state.waiting.text),
    );
  }
  const active = activeItem(state);
  if (active !== "") {
    return spaced(paint.accent(`${marks.active} step`), separated(look, active, cleanLine(state.step)));
  }
  const work = currentWork(state);
  if (work !== "") return spaced(paint.accent(spaced(marks.active, words.step)), work);
  return spaced(paint.dim(spaced(marks.idle, cleanLine(state.activity.kind))), cleanLine(state.activity.text));
}
