import type { RequestId, RequestPermissionOutcome } from "@agentclientprotocol/sdk";
import { truncateLine } from "../../../base/text/sanitise.ts";
import type { Permission } from "../../../model/state/requests.ts";
import type { Channel } from "../../dialogue.ts";
import { asArray, asId, asObject, type JsonObject } from "../../../base/json/narrow.ts";
import { CallFields, MAX_CALL_TEXT, MAX_OPEN_CALLS } from "../call-fields.ts";
import { describePermission } from "./describe-permission.ts";
import type { Rpc } from "./rpc.ts";

const MAX_OPEN_REQUESTS = 1024;
/** For all open requests together, in characters. */
const MAX_REQUEST_TEXT = 32 * 2 ** 20;
const CANCELLED = { outcome: "cancelled" } as const;

/** Has each of the agent's permission requests decided, and answers it exactly once. */
export class PermissionResponder {
  readonly #channel: Channel;
  readonly #rpc: Rpc;
  readonly #byPerson: boolean;
  /** What has been said about each running tool call, since a request may name it by its id alone. */
  readonly #calls = new Map<string, CallFields>();
  readonly #open = new Set<{ id: string | null; withdraw(): void }>();
  #callText = 0;
  #requestText = 0;
  #hasForgotten = false;
  #closed = false;

  constructor(channel: Channel, rpc: Rpc, policy: Permission) {
    this.#channel = channel;
    this.#rpc = rpc;
    this.#byPerson = policy === "ask";
  }

  observe(sessionId: unknown, update: JsonObject): void {
    if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") return;
    const key = callKey(sessionId, update);
    if (update.status === "completed" || update.status === "failed" || update.status === "cancelled") {
      return this.#forget(key);
    }
    const call = this.#calls.get(key) ?? new CallFields();
    this.#calls.set(key, call);
    this.#callText += call.patch(withoutNulls(update));
    while (this.#calls.size > MAX_OPEN_CALLS || (this.#callText > MAX_CALL_TEXT && this.#calls.size > 1)) {
      this.#forget(this.#calls.keys().find((each) => each !== key)!);
      this.#hasForgotten = true;
    }
  }

  ask(id: NonNullable<RequestId>, params: JsonObject): void {
    if (this.#closed) return this.#rpc.answer<"session/request_permission">(id, { outcome: CANCELLED });
    const named = asObject(params.toolCall ?? asObject(params.subject).toolCall);
    const known = this.#calls.get(callKey(params.sessionId, named));
    const detail = describePermission(params, { ...known?.values, ...withoutNulls(named) });
    const mayBeForgotten = this.#hasForgotten && !known && "toolCallId" in named && !named.rawInput;
    const refusal = this.#byPerson ? this.#whyNotAsk(detail, mayBeForgotten) : null;
    if (refusal !== null) {
      this.#channel.out.warning(`a permission request was refused: ${refusal}`);
      return this.#rpc.refuse(id, `agent-stream refused this request: ${refusal}`);
    }
    // Only these are held while the request is open, not the whole message.
    const choices = { allow: chooseOutcome("allow", params.options), deny: chooseOutcome("deny", params.options) };
    const { length } = detail;
    this.#requestText += length;
    // Listed first, because a policy answers before `request` returns.
    const request = { id: asId(id), withdraw: (): void => {} };
    this.#open.add(request);
    request.withdraw = this.#channel.request({ kind: "permission", detail }, (answer) => {
      if (this.#open.delete(request)) this.#requestText -= length;
      if (this.#byPerson && answer.how === "deny" && answer.message !== null) {
        this.#channel.out.warning(
          `ACP cannot tell the agent why; use \`send\` once it ends: ${truncateLine(answer.message, 200)}`,
        );
      }
      const outcome = answer.how === "withdrawn" ? CANCELLED : choices[answer.how === "allow" ? "allow" : "deny"];
      if (answer.how === "allow" && outcome === CANCELLED) {
        this.#channel.out.warning("the agent offered no way to allow this, so it was not allowed after all");
      }
      this.#rpc.answer<"session/request_permission">(id, { outcome });
    });
  }

  withdraw(id: unknown): void {
    for (const request of [...this.#open]) if (request.id === asId(id)) request.withdraw();
  }

  /** Answers open requests, and all later ones, as cancelled. */
  close(): void {
    this.#closed = true;
    for (const request of [...this.#open]) request.withdraw();
  }

  #whyNotAsk(detail: string, mayBeForgotten: boolean): string | null {
    if (mayBeForgotten) return "too many tool calls are open to tell what it would allow";
    if (this.#open.size >= MAX_OPEN_REQUESTS) return `${MAX_OPEN_REQUESTS} others are still waiting for an answer`;
    const isFull = this.#open.size > 0 && this.#requestText + detail.length > MAX_REQUEST_TEXT;
    return isFull ? `those waiting for an answer would hold more than ${MAX_REQUEST_TEXT / 2 ** 20} MiB` : null;
  }

  #forget(key: string): void {
    this.#callText -= this.#calls.get(key)?.size ?? 0;
    this.#calls.delete(key);
  }
}

function callKey(sessionId: unknown, call: JsonObject): string {
  return `${asId(sessionId)} ${asId(call.toolCallId)}`;
}

function withoutNulls(patch: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== null));
}

/** Picks the option that gives an answer: by kind, since ids, names and order differ between agents. */
function chooseOutcome(how: "allow" | "deny", options: unknown): RequestPermissionOutcome {
  const kinds = how === "allow" ? ["allow_once", "allow_always"] : ["reject_once", "reject_always"];
  const offered = asArray(options).map(asObject).filter(({ optionId }) => asId(optionId) !== null);
  const [option] = kinds.flatMap((wanted) => offered.filter(({ kind }) => kind === wanted));
  // An agent that numbers its options, against the protocol, must get its own number back.
  return option ? { outcome: "selected", optionId: option.optionId as string } : CANCELLED;
}
