import type { ActivityOf, AnswerKind, TodoStatus } from "../../model/activity/activity.ts";
import { lineBody, lineTag, type Tagged } from "../../model/activity/encode.ts";
import { resultKind } from "../../model/state/outcome.ts";
import { tildePath } from "../../base/text/units.ts";
import { displayWidth, fitLine, wrap } from "../../base/text/width.ts";
import { StreamEggs } from "../theme/easter-eggs.ts";
import type { Look } from "../theme/look.ts";
import { type DrawContext, separated, spaced } from "./layout.ts";
import { type ClosedCard, OpenCards } from "./open-cards.ts";
import { outcomeStyle } from "./outcome-style.ts";
import { tidyTurns } from "./tidy-turns.ts";
import { planGauge } from "./plan-gauge.ts";
import { readFacts } from "../../model/activity/facts.ts";

const ANSWERS: Readonly<Record<AnswerKind, string>> = {
  allow: "allowed",
  deny: "denied",
  reply: "answered",
  withdrawn: "request withdrawn",
};

const NO_ROWS: readonly string[] = [];
const BLOCK_ENDS: ReadonlySet<Tagged["kind"]> = new Set(["todo", "done", "error", "start"]);
const SHORT_SESSION_ID = 9;
const RECALLED_ARG = 40;

/**
 * Styles the activities of one run, in order, as rows without newlines. A row is as long as its text: wrapping and
 * clipping are up to the view. A section begins with an empty row, which a view may drop.
 */
export class RowStyler {
  readonly #context: DrawContext;
  readonly #look: Look;
  readonly #side: string;
  readonly #cards = new OpenCards();
  readonly #eggs: StreamEggs | null;
  readonly #plan: TodoStatus[] = [];
  #reasoning = false;
  #inPlan = false;
  /** What was drawn last, as far as the air around prose goes. */
  #above: "block" | "prose" | null = null;

  constructor(context: DrawContext) {
    this.#context = context;
    this.#look = context.look;
    this.#eggs = context.look.decor && new StreamEggs(context.look);
    this.#side = context.look.paint.dim(context.look.marks.side);
  }

  /** In a theme, the empty row that sets prose apart from a plan or a card above it. Call before each piece of prose. */
  gapBefore(text: string): readonly string[] {
    if (text === "") return NO_ROWS;
    const wanted = this.#above === "block" && this.#look.decor;
    this.#above = "prose";
    return wanted ? [""] : NO_ROWS;
  }

  /** A line of prose or reasoning, or a piece of one. */
  prose(text: string): string {
    this.interrupt();
    return this.#reasoning ? this.#look.paint.think(text) : text;
  }

  /** The rows of a tag line; none for those that only matter to the tracker. */
  rows(activity: Tagged): readonly string[] {
    this.#reasoning = activity.kind === "think";
    if (isHidden(activity)) return NO_ROWS;
    const gauge = activity.kind === "todo" ? NO_ROWS : this.closePlan();
    const isApart = activity.kind === "result" && this.#above === "prose" && this.#look.decor;
    const rows = isApart ? ["", ...this.#rows(activity)] : this.#rows(activity);
    this.#above = BLOCK_ENDS.has(activity.kind) ? "block" : null;
    this.#inPlan = activity.kind === "todo";
    const egg = this.#eggs?.after(activity);
    return egg || gauge.length > 0 ? [...gauge, ...rows, ...this.#eggRows(egg ?? "")] : rows;
  }

  /** Ends a plan block with the theme's gauge. `rows` does so itself; a view calls this before prose and at the end. */
  closePlan(): readonly string[] {
    const wanted = this.#inPlan && this.#look.decor?.gauge;
    this.#inPlan = false;
    return wanted ? this.#inside(planGauge(this.#plan, this.#context.width - 2, this.#look)) : NO_ROWS;
  }

  /** A dim remark that fits inside a card or a plan. `text` must be clean. */
  aside(text: string): string {
    return `${this.#side} ${this.#look.paint.dim(text)}`;
  }

  /** Says that the view drew something of its own, which cuts later rows off from their card or plan. */
  interrupt(): void {
    this.#inPlan = false;
    this.#cards.interrupt();
  }

  #rows(activity: Tagged): readonly string[] {
    const { paint, marks, words } = this.#look;
    switch (activity.kind) {
      case "tool":
        this.#cards.open(activity.name, activity.arg);
        return [
          "",
          spaced(paint.dim(marks.cardOpen), paint.accent(marks.tool), paint.dim(spaced(words.tool, activity.name))) +
          (activity.arg === "" ? "" : ` ${activity.arg}`),
        ];
      case "done":
        return this.#closing(
          spaced(paint.ok(marks.done), paint.dim(spaced(activity.name, words.done))),
          this.#cards.done(activity.name),
        );
      case "error":
        return this.#closing(
          paint.err(spaced(marks.error, words.error, activity.text)),
          this.#cards.failed(activity.text),
        );
      case "warn":
        return this.#inside(paint.warn(spaced(marks.warn, words.warn, activity.text)));
      case "note":
        if (readFacts(activity).plan_removed !== undefined) this.#plan.length = 0;
        return this.#inside(paint.dim(spaced(words.note, activity.text)));
      case "step":
        return this.#inside(paint.accent(words.step), activity.text);
      case "wait":
        return this.#inside(paint.warn(spaced(marks.wait, words.wait)), `(${activity.reason})`, activity.text);
      case "answered":
        return this.#inside(paint.dim(spaced(marks.idle, ANSWERS[activity.how])));
      case "idle":
        return this.#inside(paint.dim(spaced(marks.idle, "idle")));
      case "think":
        return this.#section(paint.think(spaced(marks.idle, words.think)));
      case "stage":
        return this.#section(
          paint.accent(spaced(marks.active, words.stage, `${activity.index}/${activity.total}`)),
          paint.title(activity.name),
        );
      case "todo": {
        this.#notePlan(activity);
        const heading = this.#inPlan ? NO_ROWS : this.#section(paint.dim(spaced(marks.idle, words.plan)));
        return [...heading, ...this.#inside(this.#planItem(activity))];
      }
      case "metric":
        return this.#inside(
          paint.dim(words.metric),
          activity.name,
          paint.title(activity.value),
          paint.dim(activity.unit ?? ""),
        );
      case "start":
        return this.#start(activity);
      case "result":
        return resultKind(activity.subtype) === "success"
          ? this.#inside(paint.ok(spaced(marks.done, words.result_ok)), tidyTurns(lineBody(activity)))
          : this.#inside(paint.warn(spaced(marks.warn, tidyTurns(lineBody(activity)))));
      case "end": {
        const record = activity.record && tildePath(activity.record, this.#context.home);
        return this.#end(activity.outcome, lineBody({ ...activity, record }));
      }
      case "malformed":
        return this.#malformed(activity);
      case "usage":
      case "say":
      case "asked":
      case "fact":
        return NO_ROWS;
    }
  }

  #inside(...parts: string[]): string[] {
    return [spaced(this.#side, ...parts)];
  }

  #section(...parts: string[]): string[] {
    this.#cards.interrupt();
    return ["", spaced(this.#look.paint.dim(this.#look.marks.divider), ...parts)];
  }

  /** Away from its own card, as with parallel tools, a closing row recalls which call ended and how many go on. */
  #closing(verdict: string, card: ClosedCard | null): string[] {
    if (!card) return this.#inside(verdict);
    const { paint, marks } = this.#look;
    const row = `${paint.dim(marks.cardClose)} ${verdict}`;
    if (card.inPlace) return [row];
    const recalled = separated(
      this.#look,
      fitLine(card.arg, RECALLED_ARG, marks.ellipsis),
      card.stillOpen > 0 ? `${card.stillOpen} still running` : "",
    );
    return [recalled === "" ? row : `${row} ${paint.dim(`${marks.separator} ${recalled}`)}`];
  }

  #eggRows(egg: string): string[] {
    return wrap(egg, Math.max(1, this.#context.width - 2)).flatMap((line) => this.#inside(this.#look.paint.egg(line)));
  }

  /** A block holds only the items that changed, so the gauge needs the rest remembered. */
  #notePlan({ index, total, status }: ActivityOf<"todo">): void {
    while (this.#plan.length < total) this.#plan.push("pending");
    this.#plan.length = total;
    this.#plan[index - 1] = status;
  }

  #planItem({ index, total, status, text }: ActivityOf<"todo">): string {
    const { paint, marks } = this.#look;
    const place = `${index}/${total}`;
    if (status === "active") return spaced(paint.accent(`${marks.active} ${place}`), text);
    const mark = status === "done" ? paint.ok(marks.lit) : paint.dim(marks[status]);
    return `${mark} ${paint.dim(spaced(place, text))}`;
  }

  /** The session id gives way when the row would not fit. The record keeps all of it. */
  #start(activity: ActivityOf<"start">): string[] {
    const { paint, marks, words } = this.#look;
    const row = (session: string): string[] =>
      this.#inside(paint.dim(spaced(marks.launch, words.run, lineBody({ ...activity, session }))));
    const whole = row(activity.session);
    if (displayWidth(whole[0]!) <= this.#context.width) return whole;
    return row(fitLine(activity.session, SHORT_SESSION_ID - 1 + displayWidth(marks.ellipsis), marks.ellipsis));
  }

  #end(outcome: string | null, body: string): string[] {
    const { mark, paint } = outcomeStyle(outcome, this.#look);
    return this.#section(paint(mark), body);
  }

  #malformed({ tag, body }: ActivityOf<"malformed">): readonly string[] {
    const { paint, marks, words } = this.#look;
    if (tag === "end") return this.#end(null, body);
    if (tag === "run") return this.#inside(paint.dim(spaced(marks.launch, words.run, body)));
    return this.#inside(`[${tag}]`, body);
  }
}

/** Lines that only matter to the tracker, and so do not break a plan block. */
function isHidden(activity: Tagged): boolean {
  const tag = lineTag(activity);
  return tag === "usage" || tag === "asked" || activity.kind === "fact" || activity.kind === "say";
}
