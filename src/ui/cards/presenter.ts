import type { Activity } from "../../model/activity/activity.ts";
import { sanitise, truncate } from "../../base/text/sanitise.ts";
import { lineTag, type Tagged } from "../../model/activity/encode.ts";
import { type RunState, UNKNOWN_IDENTITY } from "../../model/state/run-state.ts";
import { Tracker } from "../../model/state/tracker.ts";
import { plural } from "../../base/text/units.ts";
import { cleanLine, type DrawContext } from "./layout.ts";
import { RowStyler } from "./rows.ts";
import { statusCard } from "./status-card.ts";

export interface PresenterOptions {
  /** Asked for the run's state after every 40th line, and only then. */
  status?: () => RunState | null;
  now?: () => number;
  /** Announces where the full display is, for a program that only sees the last screenful of the pane. */
  streaming?: { id: string; display: string };
  /** Leaves out the `[end]` row, for when an ending card follows. */
  hideEnd?: boolean;
}

const LINES_PER_STATUS = 40;
const MAX_HELD_ASIDES = 200;
const MAX_ASIDE_LENGTH = 1000;
const MAX_REMEMBERED_LINE = 16_384;

/** Turns the activities of one run into pane text. It only ever appends, and how input is batched changes no row. */
export class Presenter {
  readonly #context: DrawContext;
  readonly #options: PresenterOptions;
  readonly #styler: RowStyler;
  /** Follows the lines as they are drawn. The run's own state is ahead of them by the rest of a batch, or more. */
  readonly #shown: Tracker | null;
  #lines = 0;
  #midLine = false;
  #unfinishedLine = "";
  /** Whether a section would need a blank line to stand apart from what is above it. */
  #afterText = false;
  #heldAsides: string[] = [];
  #droppedAsides = 0;

  constructor(context: DrawContext, options: PresenterOptions = {}) {
    this.#context = context;
    this.#options = options;
    this.#styler = new RowStyler(context);
    this.#shown = options.status ? new Tracker(UNKNOWN_IDENTITY, 0) : null;
  }

  /** The prose line that the cursor is at the end of, for the pinned footer. "" if there is none or it is huge. */
  get unfinishedLine(): string {
    return this.#unfinishedLine.length > MAX_REMEMBERED_LINE ? "" : this.#unfinishedLine;
  }

  push(activities: readonly Activity[]): string {
    let out = "";
    for (const activity of activities) {
      this.#shown?.push([activity], 0);
      out += activity.kind === "text" ? this.#prose(activity.text, activity.endsLine) : this.#tagLine(activity);
    }
    return out;
  }

  /** A dim note from outside the activity stream. While a prose line is arriving, the note waits for its end. */
  aside(line: string): string {
    const text = truncate(sanitise(line).replaceAll("\n", " ").trimEnd(), MAX_ASIDE_LENGTH);
    if (text === "") return "";
    if (!this.#midLine) return this.#write([this.#styler.aside(text)]);
    if (this.#heldAsides.length < MAX_HELD_ASIDES) this.#heldAsides.push(this.#styler.aside(text));
    else this.#droppedAsides++;
    return "";
  }

  /** Leaves the cursor at the start of a line, with nothing held back. */
  end(): string {
    return this.#endLine() + this.#write(this.#styler.closePlan());
  }

  #endLine(): string {
    return this.#midLine ? this.#prose("", true) : "";
  }

  #prose(text: string, endsLine: boolean): string {
    const styled = this.#write([...this.#styler.closePlan(), ...this.#styler.gapBefore(text)]) +
      this.#styler.prose(text);
    if (!endsLine) {
      this.#midLine ||= text !== "";
      if (this.#unfinishedLine.length <= MAX_REMEMBERED_LINE) this.#unfinishedLine += text;
      return styled;
    }
    this.#afterText = this.#midLine || text !== "";
    this.#midLine = false;
    this.#unfinishedLine = "";
    return `${styled}\n${this.#releaseAsides()}${this.#countLine()}`;
  }

  #tagLine(activity: Tagged): string {
    const unfinished = this.#endLine();
    if (lineTag(activity) !== "end") return unfinished + this.#write(this.#styler.rows(activity)) + this.#countLine();
    return this.#options.hideEnd ? unfinished : unfinished + this.#write(this.#styler.rows(activity));
  }

  #write(rows: readonly string[]): string {
    let out = "";
    for (const row of rows) {
      if (row !== "" || this.#afterText) out += `${row}\n`;
      this.#afterText = row !== "";
    }
    return out;
  }

  #releaseAsides(): string {
    if (this.#heldAsides.length === 0) return "";
    const rows = this.#heldAsides;
    if (this.#droppedAsides > 0) rows.push(this.#styler.aside(`${plural(this.#droppedAsides, "more line")} not shown`));
    this.#heldAsides = [];
    this.#droppedAsides = 0;
    return this.#write(rows);
  }

  #countLine(): string {
    if (++this.#lines % LINES_PER_STATUS === 0) return this.#statusCard() + this.#announcement();
    return this.#lines === 1 ? this.#announcement() : "";
  }

  #statusCard(): string {
    const run = this.#options.status?.();
    if (!run) return "";
    const state = { ...run, ...this.#shown!.currentWork() };
    const gauge = this.#styler.closePlan();
    this.#styler.interrupt();
    return this.#write([...gauge, "", ...statusCard(state, (this.#options.now ?? Date.now)(), this.#context)]);
  }

  #announcement(): string {
    const { streaming } = this.#options;
    if (!streaming) return "";
    const line = `agent-run ${cleanLine(streaming.id)} streaming ${sanitise(streaming.display).replaceAll("\n", " ")}`;
    return this.#write([this.#context.look.paint.dim(line)]);
  }
}
