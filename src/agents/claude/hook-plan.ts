import { MAX_PLAN_ITEMS } from "../../model/activity/activity.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { asArray, asId, asObject, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { planItems, planStatus } from "../narrator/plan.ts";
import type { TurnState } from "../interactive-turns.ts";

type Plan = TurnState["plan"];

/** The plan after a plan tool has succeeded. Unlike `PlanTools` it is plain data, which can be kept between hooks. */
export function planAfter(hook: JsonObject, plan: Plan): Plan {
  return changed(hook, plan).slice(0, MAX_PLAN_ITEMS).map((item) => ({ ...item, text: truncateLine(item.text, 120) }));
}

function changed({ tool_name, tool_input, tool_response, agent_id }: JsonObject, plan: Plan): Plan {
  const [input, response] = [asObject(tool_input), asObject(tool_response)];
  if (response.success === false) return plan;
  // A subagent's TodoWrite list is its own; the task list is shared.
  if (tool_name === "TodoWrite") return agent_id ? plan : listed(input.todos);
  if (tool_name === "TaskCreate") return [...plan, ...listed([{ ...input, ...asObject(response.task) }])];
  if (tool_name !== "TaskUpdate") return Array.isArray(response.tasks) ? listed(response.tasks) : plan;
  return plan.flatMap((item) => {
    if (item.id !== asId(input.taskId)) return item;
    if (input.status === "deleted") return [];
    const status = input.status === undefined ? item.status : planStatus(input.status);
    return { id: item.id, text: firstText(input.subject) ?? item.text, status };
  });
}

function listed(items: unknown): Plan {
  return asArray(items).flatMap((item) =>
    planItems([item]).map((each) => ({ ...each, id: asId(asObject(item).id) ?? "" }))
  );
}
