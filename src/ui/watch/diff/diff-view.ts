import { diffRun } from "../../../actions/work/diff.ts";
import { errorMessage } from "../../../base/os/errors.ts";
import { sanitiseLine } from "../../../base/text/sanitise.ts";
import { fitLine, fitLineEnd, truncateColumns, wrap } from "../../../base/text/width.ts";
import type { RunEntry } from "../../../monitor/entry.ts";
import { diffNotes, diffTotals, paintPatchLine, type PatchLine, patchLines, statRows } from "../../cards/diff.ts";
import type { Look } from "../../theme/look.ts";
import { type Key, rowsMoved } from "../keys.ts";
import { type Hint, hintRow, padRows, ruleRow } from "../screen-rows.ts";
import { DIFF_KEY } from "./hints.ts";

const BORDER_ROWS = 3;
const WHEEL_ROWS = 3;
const SIDE_STEP = 20;
const BACK_KEYS: readonly Key[] = ["escape", "backspace", "h", DIFF_KEY];
const HINTS: readonly Hint[] = [
  ["n/p", "file"],
  ["j/k", "scroll"],
  ["</>", "sideways"],
  ["r", "refresh"],
  ["?", "help"],
  ["esc", "back"],
  ["q", "quit"],
];

/** A run's diff as it was when last read: the list of files, then the patch. Only the rows on screen are painted. */
export class DiffView {
  readonly entry: RunEntry;
  readonly #look: Look;
  readonly #changed: () => void;
  /** A string is a row that is already painted. */
  #rows: readonly (string | PatchLine)[] = [];
  #fileStarts: number[] = [];
  #totals = "";
  #problem: string | null = null;
  #reading = false;
  #top = 0;
  #left = 0;
  #page = 1;

  constructor(entry: RunEntry, look: Look, changed: () => void) {
    this.entry = entry;
    this.#look = look;
    this.#changed = changed;
    void this.#read();
  }

  key(key: Key): "handled" | "back" | "unhandled" {
    if (BACK_KEYS.includes(key) || (key === "left" && this.#left === 0)) return "back";
    if (key === "q" || key === "?") return "unhandled";
    if (key === "r") void this.#read();
    else if (key === "n" || key === "tab") this.#top = this.#fileStarts.find((at) => at > this.#top) ?? this.#top;
    else if (key === "p" || key === "N") this.#top = this.#fileStarts.findLast((at) => at < this.#top) ?? 0;
    else if (key === ">" || key === "right") this.#left += SIDE_STEP;
    else if (key === "<" || key === "left") this.#left = Math.max(0, this.#left - SIDE_STEP);
    else {
      // A jump to the last file may have gone further than scrolling does.
      const furthest = Math.max(this.#top, this.#rows.length - this.#page);
      this.#top = Math.max(0, Math.min(this.#top + rowsMoved(key, this.#page, WHEEL_ROWS), furthest));
    }
    return "handled";
  }

  /** At most `height` rows, none wider than `width`. */
  view(width: number, height: number): string[] {
    const look = this.#look;
    const { ellipsis } = look.marks;
    this.#page = Math.max(1, height - BORDER_ROWS);
    const body = this.#problem === null
      ? this.#rows.slice(this.#top, this.#top + this.#page).map((row) => this.#paint(row, width))
      : wrap(this.#problem, width).map(look.paint.warn);
    const { machine, name, id } = this.entry;
    const title = `diff ${machine.name === null ? "" : `${machine.name}:`}${name ?? id ?? ""}`;
    const file = this.#fileStarts.findLastIndex((at) => at <= this.#top);
    const below = this.#rows.length - this.#top - this.#page;
    const more = below > 0 ? `${below} more` : "";
    const place = file < 0 ? "" : `${file + 1}/${this.#fileStarts.length} `;
    const path = file < 0 ? "" : (this.#rows[this.#fileStarts[file]!] as PatchLine).text.split(/ "?b\//).at(-1)!;
    return [
      ruleRow(look, width, fitLine(title, width - 4, ellipsis), this.#reading ? `reading${ellipsis}` : this.#totals),
      ...padRows(body, this.#page),
      ruleRow(look, width, place + fitLineEnd(path, width - place.length - more.length - 10, ellipsis), more),
      hintRow(this.#fileStarts.length > 0 ? HINTS : HINTS.slice(3), look, width),
    ].slice(0, height).map((row) => truncateColumns(row, width, ellipsis));
  }

  #paint(row: string | PatchLine, width: number): string {
    if (typeof row === "string") return row;
    // Cut before it is measured, since one line can be megabytes long.
    const text = row.text.slice(0, (this.#left + width) * 8).replaceAll("\t", "    ");
    const isCode = row.kind === "added" || row.kind === "removed" || row.kind === "same";
    const shown = isCode ? text[0] + text.slice(1 + this.#left).toWellFormed() : text;
    return paintPatchLine({ kind: row.kind, text: shown }, this.#look);
  }

  async #read(): Promise<void> {
    if (this.#reading) return;
    this.#reading = true;
    try {
      const diff = await diffRun(this.entry);
      const { warn, dim } = this.#look.paint;
      const files = diff.files.length > 0 ? statRows(diff, this.#look) : [dim("The run has changed nothing.")];
      const patch = patchLines(diff.patch).flatMap<string | PatchLine>((line) =>
        line.kind === "file" ? ["", line] : line
      );
      this.#rows = [...diffNotes(diff).map((note) => warn(sanitiseLine(note))), ...files, ...patch];
      this.#totals = diffTotals(diff);
      this.#problem = null;
    } catch (error) {
      this.#rows = [];
      this.#totals = "";
      this.#problem = `No diff: ${sanitiseLine(errorMessage(error))}`;
    }
    this.#fileStarts = this.#rows.flatMap((row, at) => typeof row !== "string" && row.kind === "file" ? at : []);
    this.#top = Math.max(0, Math.min(this.#top, this.#rows.length - 1));
    this.#reading = false;
    this.#changed();
  }
}
