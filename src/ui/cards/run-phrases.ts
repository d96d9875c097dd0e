// A run's state in short phrases. A state may come from any program, so every text is cleaned here.

import type { RunState } from "../../model/state/run-state.ts";
import { formatTokens, plural } from "../../base/text/units.ts";
import type { Look } from "../theme/look.ts";
import { cleanLine, spaced } from "./layout.ts";

export function placePhrase({ project }: RunState): string {
  return spaced(cleanLine(project.name), cleanLine(project.branch));
}

/** `plan 2/5`, or "" without a plan. */
export function planPhrase({ todo_counts: { done, total } }: RunState, look: Look): string {
  return total > 0 ? spaced(look.words.plan, cleanLine(`${done}/${total}`)) : "";
}

/** `4 tools, 1 error`; errors only when there were some. */
export function countsPhrase({ counts: { tools, errors } }: RunState): string {
  return cleanLine(errors > 0 ? `${plural(tools, "tool")}, ${plural(errors, "error")}` : plural(tools, "tool"));
}

/** The text of the plan item being worked on, or "". */
export function activeItem(state: RunState): string {
  return cleanLine(state.todos.find(({ status }) => status === "active")?.text);
}

/** The agent's own account of its work, else the tool it has just started, else "". */
export function currentWork({ step, activity }: RunState): string {
  return cleanLine(step) || (activity.kind === "tool" ? cleanLine(activity.text) : "");
}

/** `2 compactions`, or "". */
export function compactionsPhrase({ counts: { compactions } }: RunState): string {
  return compactions > 0 ? plural(compactions, "compaction") : "";
}

/** How full an open run's context is: `context 62%`, or in tokens where its size is not known; else "". */
export function contextPhrase({ status, usage }: RunState): string {
  const { context_used: used, context_size: size } = usage ?? {};
  if (status === "ended" || !used) return "";
  return `context ${size ? `${Math.round(100 * used / size)}%` : formatTokens(used)}`;
}
