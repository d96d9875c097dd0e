import { truncateLine } from "../../../base/text/sanitise.ts";
import { asArray, asId, asObject, firstText, type JsonObject } from "../../../base/json/narrow.ts";
import { BoundedMap } from "../../narrator/bounded-map.ts";
import { toolArg } from "../../narrator/tool-text.ts";
import { nameOf, type PermissionState, type ToolCalls } from "./tool-calls.ts";

const MAX_OPEN = 256;

/** Pairs permission requests with their tool calls and, when our side is known, with our answers. */
export class Permissions {
  readonly #tools: ToolCalls;
  readonly #open = new BoundedMap<string | null, { callId: string | null; options: JsonObject[] }>(MAX_OPEN);

  constructor(tools: ToolCalls) {
    this.#tools = tools;
  }

  /** Returns what is being asked, in a few words. */
  requested(id: string | null, params: JsonObject): string {
    const subject = asObject(params.subject);
    const call = this.#tools.asked(asObject(params.toolCall ?? subject.toolCall));
    this.#open.set(id, { callId: asId(call.toolCallId), options: asArray(params.options).map(asObject) });

    const title = firstText(params.title, call.title) ?? `${nameOf(call)} ${toolArg(call.rawInput)}`.trim();
    // A title such as "Edit files" does not say what would be allowed.
    const target = [subject.command, asObject(call.rawInput).command].find((command) => command !== title);
    const path = call.kind === "execute" ? null : asObject(asArray(call.locations)[0]).path;
    const more = firstText(params.description, target, path);
    return `${truncateLine(title, 80)}${more === null || title.includes(more) ? "" : ` (${truncateLine(more, 100)})`}`;
  }

  answered(id: string | null, result: JsonObject, cancelling: boolean): PermissionState | null {
    const options = this.#open.get(id)?.options;
    if (options === undefined) return null;
    const { outcome, optionId } = asObject(result.outcome);
    const kind = firstText(options.find((option) => option.optionId === optionId)?.kind) ?? "";
    if (outcome === "selected") return this.settle(id, kind.startsWith("reject") ? "denied" : "allowed");
    // "cancelled" is also the only way to deny when no option rejects.
    return this.settle(id, cancelling ? "withdrawn" : "denied");
  }

  settle(id: string | null, state: PermissionState): PermissionState {
    this.#tools.decide(this.#open.get(id)?.callId ?? null, state);
    this.#open.delete(id);
    return state;
  }
}
