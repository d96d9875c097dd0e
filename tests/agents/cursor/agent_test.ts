import assert from "node:assert/strict";
import { cursor } from "../../../src/agents/cursor/agent.ts";
import { recordingsOf } from "../../support/recordings.ts";
import { CURSOR_ERRORS, TALK_OF_ERRORS } from "./errors.ts";
import { workIn } from "../acp/work.ts";
import { renderEvents, replay } from "../../support/replay.ts";

const render = (...events) => renderEvents("cursor-json", events);
const whole = (text) => ({ type: "assistant", message: { content: [{ type: "text", text }] } });
const delta = (text) => ({ ...whole(text), timestamp_ms: 1 });
const call = (subtype, tool_call) => ({ type: "tool_call", subtype, call_id: "c", tool_call });
const shell = (result) => [
  call("started", { shellToolCall: { args: { command: "make" } } }),
  call("completed", { toolCallId: "c", shellToolCall: { result } }),
];
const success = (result) => ({ type: "result", subtype: "success", is_error: false, result });

Deno.test("failures say why, denials reach the verdict, and input includes the cache", () => {
  const { stdout } = recordingsOf("cursor").find(({ name }) => name.includes("denied"));
  const { display, state } = replay("cursor-json", [stdout]);
  assert.match(display, /^\[error\] read: File not found$/m);
  assert.match(display, /^\[error\] shell: not allowed: .*--force$/m);
  assert.match(state.result.detail, /1 denied\)$/);
  assert.deepEqual([state.model, state.usage], ["Auto", { input: 5000, output: 250, cached: 1000 }]);
});

Deno.test("text is shown once, with deltas or without, and the answer is the last message", () => {
  for (const last of [[whole("Two.")], [delta("Tw"), delta("o."), whole("One.Two.")]]) {
    const { lines, renderer } = render(whole("One."), ...shell({ success: {} }), ...last, success("One.Two."));
    assert.deepEqual(lines, ["One.", "[tool] shell make", "[done] shell", "Two.", "[run] result success"]);
    assert.equal(renderer.answer, "Two.");
  }
  assert.equal(render(success("Only here.")).renderer.answer, "Only here.");
});

Deno.test("a turn that ends on a rejected call is denied, although Cursor calls it a success", () => {
  const { state } = render(delta("Building."), ...shell({ rejected: { reason: "" } }), success("Building."));
  assert.equal(state.result.subtype, "denied");
});

Deno.test("every kind of failed result is a failed tool", () => {
  for (
    const result of [{ spawnError: {} }, { permissionDenied: {} }, { isError: true }, { success: { exitCode: 2 } }]
  ) {
    assert.equal(render(...shell(result)).state.counts.tool_errors, 1, JSON.stringify(result));
  }
});

Deno.test("a call given as a function keeps its name and argument", () => {
  const { lines } = render(call("started", { function: { name: "search", arguments: '{"query":"cats"}' } }));
  assert.deepEqual(lines, ["[tool] search cats"]);
});

Deno.test("a stream that just stops has no verdict, and is_error outranks the subtype", () => {
  assert.equal(render(delta("Done."), whole("Done.")).state.result, null);
  assert.equal(render({ ...success("Out of credit"), is_error: true }).state.last_error, "result error: Out of credit");
});

Deno.test("an error as the last text fails the turn, however it is sent", () => {
  for (const error of CURSOR_ERRORS) {
    const text = `\n\n${error}`;
    for (const last of [[whole(text)], [delta("Next:"), delta(text), whole(`Next:${text}`)], []]) {
      const { state, renderer } = render(...shell({ success: {} }), ...last, success(text));
      assert.deepEqual([state.result.kind, renderer.answer], ["error", null], error);
    }
  }
  for (const text of TALK_OF_ERRORS) {
    assert.equal(render(whole(text), success(text)).state.result.kind, "success", text);
  }
});

Deno.test("an unknown ending, or an empty turn, is unconfirmed", () => {
  assert.match(render(whole("Hi."), { ...success("Hi."), subtype: "paused" }).state.outcome.unconfirmed, /"paused"/);
  assert.match(render(success("")).state.outcome.unconfirmed, /nothing said or done/);
});

Deno.test("reasoning and a call's news are work, and a repeat is not", () => {
  const beat = (elapsedMs) => call("progress", { shellToolCall: { elapsedMs } });
  const events = [{ type: "thinking", subtype: "delta", text: " " }, beat(1), beat(2), { type: "heartbeat" }];
  assert.deepEqual(workIn("cursor-json", events), [true, true, false, false]);
});

Deno.test("the default command trusts nothing, and a refused folder says how to", () => {
  const { command, stdin } = cursor.launch({ task: "logout", model: null, resume: "s", extraArgs: [], recordDir: "" });
  assert.equal(command.join(" "), "cursor-agent -p --output-format stream-json --stream-partial-output --resume s");
  assert.equal(stdin, "logout");
  assert.match(cursor.advise("Workspace Trust Required"), /--agent-arg --trust/);
});
