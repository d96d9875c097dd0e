// Runs that are not in the recordings, made by cutting and mixing those that are.
import assert from "node:assert/strict";
import { settleOutcome } from "../../../src/model/state/outcome.ts";
import { allRecordings } from "../../support/recordings.ts";
import { renderEvents } from "../../support/replay.ts";

const plans = allRecordings().filter(({ name, format }) => format !== "text" && /\/plan(\.composed)?$/.test(name))
  .map((each) => ({ ...each, lines: new TextDecoder().decode(each.stdout).trimEnd().split("\n") }));
const outcomeOf = ({ state }) => settleOutcome({ exit: 0, verdict: state.result?.kind ?? null, stoppedBy: null });

for (const { name, format, lines, truth } of plans) {
  Deno.test(`${name}: dying anywhere before the answer is never a success`, () => {
    const answered = lines.findIndex((_, at) =>
      renderEvents(format, lines.slice(0, at + 1)).display.includes(truth.final_answer)
    );
    assert.ok(answered > 0);
    for (let kept = 0; kept <= answered; kept++) {
      assert.notEqual(outcomeOf(renderEvents(format, lines.slice(0, kept))), "success", `after ${kept} lines`);
    }
  });

  Deno.test(`${name}: a banner and an unknown event change neither the verdict nor the answer`, () => {
    const unknown = format === "acp-json"
      ? { jsonrpc: "2.0", method: "session/update", params: { update: { sessionUpdate: "new_kind" } } }
      : { type: "new_kind" };
    const run = renderEvents(format, ["Update available!", ...lines.toSpliced(4, 0, unknown)]);
    assert.equal(outcomeOf(run), "success");
    assert.equal(run.renderer.answer, truth.final_answer);
    assert.match(run.display, /^\[note\] unhandled .*new_kind$/m);
    assert.notEqual(outcomeOf(renderEvents(format, ["Update available!", unknown])), "success");
  });
}

Deno.test("OpenCode's stop before a compaction is not its verdict", () => {
  const event = (type, part) => ({ type, sessionID: "s", part });
  const events = [
    event("step_start", {}),
    event("text", { text: "Summary" }),
    event("step_finish", { reason: "stop" }),
  ];
  assert.equal(outcomeOf(renderEvents("opencode-json", events)), "success");
  assert.equal(
    outcomeOf(renderEvents("opencode-json", [...events, event("text", { text: "Go on", synthetic: true })])),
    "exited",
  );
});

Deno.test("Pi's error is fatal only when no retry follows, and running out of tokens is no success", () => {
  const ends = (message) => ({ type: "message_end", message: { role: "assistant", content: [], ...message } });
  const failure = ends({ stopReason: "error", errorMessage: '529 {"error":{"message":"Overloaded"}}' });
  assert.equal(renderEvents("pi-json", [failure]).state.result.detail, "api_error: 529 Overloaded");
  const retried = [
    failure,
    { type: "auto_retry_start" },
    ends({ stopReason: "stop", content: [{ type: "text", text: "Hi." }] }),
    { type: "agent_end" },
  ];
  assert.equal(outcomeOf(renderEvents("pi-json", retried)), "success");
  assert.equal(outcomeOf(renderEvents("pi-json", [ends({ stopReason: "length" }), { type: "agent_end" }])), "error");
});

Deno.test("Grok's error and turn limit are failures, and its session is known from the start", () => {
  assert.equal(outcomeOf(renderEvents("grok-json", [{ type: "error", message: "401" }])), "error");
  const limit = [{ type: "max_turns_reached" }, { type: "end", stopReason: "EndTurn" }];
  assert.equal(outcomeOf(renderEvents("grok-json", limit)), "error");
  assert.equal(renderEvents("grok-json", [{ type: "text", data: "Hi" }], { session: "s" }).state.session, "s");
});

Deno.test("Cursor's is_error outranks its subtype", () => {
  assert.equal(
    outcomeOf(renderEvents("cursor-json", [{ type: "result", subtype: "success", is_error: true }])),
    "error",
  );
});

Deno.test("only our own ACP session's idle, with a good reason, is a success", () => {
  const opening = [
    { jsonrpc: "2.0", id: 1, result: { protocolVersion: 2 } },
    { jsonrpc: "2.0", id: 2, result: { sessionId: "ours" } },
  ];
  const state = (sessionId, update) => ({
    jsonrpc: "2.0",
    method: "session/update",
    params: { sessionId, update: { sessionUpdate: "state_update", ...update } },
  });
  const words = state("ours", { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "Hi." } });
  const after = (last) =>
    outcomeOf(renderEvents("acp-json", [...opening, state("ours", { state: "running" }), words, last]));
  assert.equal(after(state("ours", { state: "idle", stopReason: "end_turn" })), "success");
  assert.equal(after(state("ours", { state: "idle", stopReason: "refusal" })), "error");
  assert.notEqual(after(state("child", { state: "idle", stopReason: "end_turn" })), "success");
  assert.notEqual(after(state("ours", { state: "idle" })), "success");
});
