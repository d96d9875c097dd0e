import { type Activity, MAX_PLAN_ITEMS, type TodoStatus } from "../../model/activity/activity.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { asArray, asObject, asString, firstText, isObject } from "../../base/json/narrow.ts";
import { factSentence } from "../../model/activity/facts.ts";

export interface PlanItem {
  text: string;
  status: TodoStatus;
}

const LIST_KEYS = ["todos", "items", "tasks", "plan", "steps", "todo"];
const STATUS_WORDS: [TodoStatus, RegExp][] = [
  ["active", /^(inprogress|active|doing|running|current|started)$/],
  ["done", /^(completed?|done|finished|resolved|closed)$/],
  ["dropped", /^(cancell?ed|deleted|skipped|dropped|removed|abandoned)$/],
];

/** Reads a status in any spelling: `in_progress`, `inProgress`, `TODO_STATUS_IN_PROGRESS`. */
export function planStatus(status: unknown): TodoStatus {
  const word = (asString(status) ?? "").toLowerCase().replace(/[^a-z]/g, "").replace(/^(todo|task|plan)?status/, "");
  return STATUS_WORDS.find(([, pattern]) => pattern.test(word))?.[0] ?? "pending";
}

/** The items of a list of objects or strings. Those with no text are left out. */
export function planItems(list: unknown): PlanItem[] {
  return asArray(list).flatMap((entry): PlanItem[] => {
    const item = asObject(entry);
    const text = firstText(
      entry,
      item.content,
      item.text,
      item.title,
      item.subject,
      item.description,
      item.step,
      item.name,
    );
    return text === null ? [] : [{ text, status: planStatus(item.status ?? item.state) }];
  });
}

/** The plan in a call to a tool that, by its name and input, looks like a plan tool; else null. */
export function planFromTool(name: string, input: unknown): PlanItem[] | null {
  if (!/todo|plan|task/i.test(name) || !isObject(input)) return null;
  const items = planItems(input[LIST_KEYS.find((key) => Array.isArray(input[key])) ?? ""]);
  return items.length > 0 ? items : null;
}

/** Remembers the plan that was last shown, and tells only what changed. */
export class PlanDiffer {
  #shown: PlanItem[] = [];
  #warnedOfLength = false;

  replace(items: readonly PlanItem[]): Activity[] {
    if (items.length === 0) return [];
    const before = this.#shown;
    const now = items.slice(0, MAX_PLAN_ITEMS).map(({ text, status }) => ({ text: truncateLine(text, 120), status }));
    const unchanged = (at: number): boolean =>
      before[at]?.text === now[at]?.text && before[at]?.status === now[at]?.status;
    const linesUp = before.length === now.length || before.every((_, at) => unchanged(at));
    const changes = now.flatMap((item, at): Activity[] =>
      linesUp && unchanged(at) ? [] : [{ kind: "todo", index: at + 1, total: now.length, ...item }]
    );
    this.#shown = now;
    if (items.length > MAX_PLAN_ITEMS && !this.#warnedOfLength) {
      this.#warnedOfLength = true;
      changes.push({
        kind: "warn",
        text: `the plan has ${items.length} items; the first ${MAX_PLAN_ITEMS} are tracked`,
      });
    }
    return changes;
  }

  remove(): Activity[] {
    this.#shown = [];
    return [factSentence("plan_removed")];
  }
}
