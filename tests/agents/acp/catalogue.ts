/** Checks that everything the ACP SDK's schemas let an agent send is handled, or ignored on purpose. */
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { renderEvents } from "../../support/replay.ts";

const HANDLED_METHODS = ["session/update", "session/request_permission", "elicitation/create", "$/cancel_request"];
/** The client offers none of these abilities. A request gets "method not found", and a notification is dropped. */
const IGNORED_METHODS = [
  ...["fs/read_text_file", "fs/write_text_file", "mcp/message", "elicitation/complete", "auth/status_update"],
  ...["terminal/create", "terminal/output", "terminal/release", "terminal/wait_for_exit", "terminal/kill"],
];
const ENDINGS = {
  end_turn: "success",
  cancelled: "cancelled",
  ...{ max_tokens: "error", max_turn_requests: "error", refusal: "error", error: "error" },
};

const update = (update) => ({ jsonrpc: "2.0", method: "session/update", params: { sessionId: "s", update } });
const render = (...events) => renderEvents("acp-json", events);
const isUnhandled = (fields) => /unhandled|skipped/.test(render(update({ toolCallId: "t", ...fields })).display);

/** The words of a union in the schema, or those of its members' `field`. */
function wordsOf(union, field?) {
  const members = union?.oneOf ?? union?.anyOf ?? [];
  return members.flatMap((member) => (field ? member.properties?.[field] : member)?.const ?? []);
}

function assertClassified(words, isUnknown) {
  assert.ok(words.length >= 3, "the schema has changed shape");
  assert.ok(isUnknown("novel"), "this check could not fail");
  assert.deepEqual(words.filter(isUnknown), []);
}

export function testAcpCatalogue(): void {
  for (const version of ["v1", "v2"]) {
    // The unstable schema has all of the stable one, and what agents already send besides.
    const types =
      createRequire(import.meta.url)(`@agentclientprotocol/sdk/schema/${version}/schema.unstable.json`).$defs;

    Deno.test(`ACP ${version}: every kind of session update is classified`, () => {
      assertClassified(
        wordsOf(types.SessionUpdate, "sessionUpdate"),
        (kind) => isUnhandled({ sessionUpdate: kind, state: "idle" }),
      );
    });

    Deno.test(`ACP ${version}: every state and tool status is classified`, () => {
      assertClassified(
        wordsOf(types.StateUpdate, "state"),
        (state) => isUnhandled({ sessionUpdate: "state_update", state }),
      );
      assertClassified(wordsOf(types.ToolCallStatus), (status) => isUnhandled({ sessionUpdate: "tool_call", status }));
    });

    Deno.test(`ACP ${version}: every method of a client is classified`, () => {
      const methods = Object.values(types).filter((type) =>
        type["x-method"] && !/^(agent|proxy)$/.test(type["x-side"])
      );
      assertClassified(
        methods.map((type) => type["x-method"]),
        (method) => ![...HANDLED_METHODS, ...IGNORED_METHODS].includes(method),
      );
    });

    Deno.test(`ACP ${version}: every stop reason has its verdict`, () => {
      const words = update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: "Hi." } });
      assertClassified(
        [...wordsOf(types.StopReason), ...wordsOf(types.IdleStateUpdate, "stopReason")],
        (stopReason) => {
          const { result } = render(words, { jsonrpc: "2.0", id: 3, result: { stopReason } }).state;
          return !result || result.kind !== ENDINGS[stopReason];
        },
      );
    });
  }
}
