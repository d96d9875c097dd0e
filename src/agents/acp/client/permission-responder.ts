import type { RequestId, RequestPermissionOutcome } from "@agentclientprotocol/sdk";
import { truncateLine } from "../../../base/text/sanitise.ts";
import type { Answer, Permission } from "../../../model/state/requests.ts";
import type { Channel } from "../../dialogue.ts";
import { asArray, asId, asObject, type JsonObject } from "../../../base/json/narrow.ts";
import { BoundedMap } from "../../narrator/bounded-map.ts";
import { describePermission } from "./describe-permission.ts";
import type { Rpc } from "./rpc.ts";

const MAX_OPEN_CALLS = 1024;
const CANCELLED = { outcome: "cancelled" } as const;

/** Has each of the agent's permission requests decided, and answers it exactly once. */
export class PermissionResponder {
  readonly #channel: Channel;
  readonly #rpc: Rpc;
  readonly #byPerson: boolean;
  /** What has been said about each running tool call, since a request may name it by its id alone. */
  readonly #calls = new BoundedMap<string, JsonObject>(MAX_OPEN_CALLS);
  readonly #open = new Set<{ id: string | null; withdraw(): void }>();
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
      this.#calls.delete(key);
      return;
    }
    this.#calls.set(key, applyPatch(this.#calls.get(key), update));
  }

  ask(id: NonNullable<RequestId>, params: JsonObject): void {
    if (this.#closed) return this.#rpc.answer<"session/request_permission">(id, { outcome: CANCELLED });
    const named = asObject(params.toolCall ?? asObject(params.subject).toolCall);
    const detail = describePermission(params, applyPatch(this.#calls.get(callKey(params.sessionId, named)), named));
    // Listed first, because a policy answers before `request` returns.
    const request = { id: asId(id), withdraw: (): void => {} };
    this.#open.add(request);
    request.withdraw = this.#channel.request({ kind: "permission", detail }, (answer) => {
      this.#open.delete(request);
      if (this.#byPerson && answer.how === "deny" && answer.message !== null) {
        this.#channel.out.warning(
          `ACP cannot tell the agent why; use \`send\` once it ends: ${truncateLine(answer.message, 200)}`,
        );
      }
      const outcome = chooseOutcome(answer, params.options);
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
}

function callKey(sessionId: unknown, call: JsonObject): string {
  return `${asId(sessionId)} ${asId(call.toolCallId)}`;
}

function applyPatch(call: JsonObject | undefined, patch: JsonObject): JsonObject {
  return { ...call, ...Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== null)) };
}

/** Picks the option that gives an answer: by kind, since ids, names and order differ between agents. */
function chooseOutcome({ how }: Answer, options: unknown): RequestPermissionOutcome {
  if (how === "withdrawn") return CANCELLED;
  const kinds = how === "allow" ? ["allow_once", "allow_always"] : ["reject_once", "reject_always"];
  const offered = asArray(options).map(asObject).filter(({ optionId }) => asId(optionId) !== null);
  const [option] = kinds.flatMap((wanted) => offered.filter(({ kind }) => kind === wanted));
  // An agent that numbers its options, against the protocol, must get its own number back.
  return option ? { outcome: "selected", optionId: option.optionId as string } : CANCELLED;
}
