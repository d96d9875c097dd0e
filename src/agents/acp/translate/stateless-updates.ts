// The updates that need no memory of what came before.
import { truncateLine } from "../../../base/text/sanitise.ts";
import { asObject, asString, firstText, type JsonObject } from "../../../base/json/narrow.ts";
import type { Narrator } from "../../narrator/narrator.ts";
import { planItems } from "../../narrator/plan.ts";
import { toolDetail } from "../../narrator/short-text.ts";

const SILENT = new Set([
  ...["user_message", "user_message_chunk", "session_message", "session_message_chunk", "compaction_summary_chunk"],
  ...["available_commands_update", "current_mode_update", "config_option_update", "replay_complete"],
  ...["cursor_update", "prompt_suggestions_update"],
]);

export function tellOtherUpdate(kind: string, update: JsonObject, out: Narrator): void {
  if (kind === "notice") tellNotice(update, out);
  else if (!SILENT.has(kind)) out.unhandled(kind, "acp update");
}

export function tellPlan(update: JsonObject, out: Narrator): void {
  if (update.sessionUpdate === "plan_removed") return out.planRemoved();
  const plan = asObject(update.plan);
  if (plan.type === "markdown" || typeof plan.uri === "string") out.didSomething();
  if (plan.type === "markdown") out.note(`plan (markdown): ${truncateLine(asString(plan.content) ?? "", 120)}`);
  else if (typeof plan.uri === "string") out.note(`plan file: ${truncateLine(plan.uri, 120)}`);
  else out.plan(planItems(update.entries ?? plan.entries));
}

export function tellCompaction(update: JsonObject, out: Narrator): void {
  switch (update.status) {
    case "in_progress":
      return out.waiting("compacting", "context");
    case "completed":
      // It may be all that the prompt asked for.
      out.didSomething();
      return out.note("context compacted");
    case "failed":
      return out.error(`compaction failed: ${truncateLine(toolDetail(update.error), 120)}`);
    case "cancelled":
      return out.note("compaction cancelled");
  }
}

/** Whether a plan update has items, and none is left to do. */
export function isPlanFinished(update: JsonObject): boolean {
  const items = planItems(update.entries ?? asObject(update.plan).entries);
  return items.length > 0 && items.every(({ status }) => status === "done");
}

function tellNotice(update: JsonObject, out: Narrator): void {
  const parts = [
    truncateLine(firstText(update.title) ?? "", 80),
    truncateLine(firstText(update.description) ?? "", 160),
  ];
  const text = parts.filter(Boolean).join(": ") || "notice";
  if (update.severity === "error") out.error(text);
  else if (update.severity === "warning") out.warning(text);
  else out.note(text);
}
