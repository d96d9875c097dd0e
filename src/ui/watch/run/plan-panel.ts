import { type DrawContext, separated } from "../../cards/layout.ts";
import type { Todo } from "../../../model/state/run-state.ts";
import { displayWidth, fitLine } from "../../../base/text/width.ts";

/** A titled part of the run view, between the header and the transcript. */
export interface Panel {
  /** Clean and unpainted; it is set into the rule above the rows. */
  title: string;
  rows: string[];
}

/** The plan items around the one being worked on. Null without a plan. */
export function planPanel(todos: readonly Todo[], height: number, context: DrawContext): Panel | null {
  if (todos.length === 0) return null;
  const most = Math.max(3, Math.floor((height - 10) / 4));
  const current = ["active", "pending"].map((wanted) => todos.findIndex(({ status }) => status === wanted))
    .find((at) => at >= 0) ?? todos.length;
  const first = Math.max(0, Math.min(todos.length - most, current - Math.floor((most - 1) / 2)));
  const shown = todos.slice(first, first + most);
  const hidden = todos.length - shown.length;
  const digits = String(first + shown.length).length;
  return {
    title: separated(context.look, context.look.words.plan, hidden > 0 ? `${hidden} more` : ""),
    rows: shown.map((todo, at) => itemRow(todo, String(first + at + 1).padStart(digits), context)),
  };
}

function itemRow({ status, text }: Todo, number: string, { look: { marks, paint }, width }: DrawContext): string {
  const mark = {
    done: paint.ok(marks.lit),
    active: paint.accent(marks.active),
    pending: paint.dim(marks.pending),
    dropped: paint.dim(marks.dropped),
  }[status];
  const lead = `${mark} ${paint.dim(number)} `;
  const words = fitLine(text, width - displayWidth(lead), marks.ellipsis);
  return lead + (status === "active" ? paint.title(words) : status === "pending" ? words : paint.dim(words));
}
