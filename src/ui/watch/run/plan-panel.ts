import { type DrawContext, separated } from "../../cards/layout.ts";
import type { Todo } from "../../../model/state/run-state.ts";
import { displayWidth, fitLine } from "../../../base/text/width.ts";
import { planMark } from "../../theme/gauge.ts";
import type { Panel } from "./stack-parts.ts";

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

function itemRow({ status, text }: Todo, number: string, { look, width }: DrawContext): string {
  const { marks, paint } = look;
  const lead = `${planMark(status, look)} ${paint.dim(number)} `;
  const words = fitLine(text, width - displayWidth(lead), marks.ellipsis);
  return lead + (status === "active" ? paint.title(words) : status === "pending" ? words : paint.dim(words));
}
