import assert from "node:assert/strict";
import { gemini } from "../../../src/agents/gemini/agent.ts";
import { recordingsOf } from "../../support/recordings.ts";
import { renderEvents, replay } from "../../support/replay.ts";

const recordings = new Map(recordingsOf("gemini").map((each) => [each.name.slice("gemini/".length), each]));
const recorded = (name) => replay("gemini-json", [recordings.get(name).stdout]);
const render = (...events) => renderEvents("gemini-json", events);
const says = (content) => ({ type: "message", role: "assistant", content, delta: true });
const success = { type: "result", status: "success" };

Deno.test("a routed run ends up naming the model that did the work", () => {
  assert.equal(recorded("default-model").state.model, "gemini-3.1-pro-preview-customtools");
});

Deno.test("a topic is the current step, and a refused plan is no plan", () => {
  const { state } = recorded("topic");
  assert.deepEqual([state.step, state.todos], ["Reading the code", []]);
});

Deno.test("withheld tools count as denied, with one hint on how to allow them", () => {
  const { state } = recorded("denied");
  assert.match(state.result.detail, /2 denied/);
  assert.match(state.last_warning, /--approval-mode/);
  assert.equal(state.counts.warnings, 1);
});

Deno.test("a run that Gemini gave up on has failed, whatever its result says", () => {
  const limit = { type: "error", severity: "error", message: "Maximum session turns exceeded" };
  const loop = { type: "error", severity: "warning", message: "Loop detected, stopping execution" };
  for (const stop of [limit, loop]) {
    assert.equal(render(says("Again."), stop, success).lines.at(-1), `[error] result error: ${stop.message}`);
  }
  assert.equal(render(loop, says("Recovered."), success).state.result.kind, "success");
});

Deno.test("a signal during an answer is a cancel, and a stream that stops has no verdict", () => {
  const cancelled = { type: "result", status: "error", error: { type: "FatalCancellationError" } };
  assert.equal(render(says("Hel"), cancelled).state.result.kind, "cancelled");
  assert.equal(render(says("Hel")).state.result, null);
  assert.equal(render(says("Hel"), { type: "result" }).state.result, null);
});

Deno.test("only an untrusted folder gets advice on trusting it", () => {
  const advice = (name) => gemini.advise(new TextDecoder().decode(recordings.get(name).stderr));
  assert.match(advice("untrusted"), /--agent-arg --skip-trust/);
  assert.equal(advice("resume-unknown"), null);
});

Deno.test("thinking, which only the total holds, counts as output", () => {
  const output = (stats) => render(says("42."), { ...success, stats }).state.usage.output;
  assert.equal(output({ total_tokens: 9000, input_tokens: 6000, output_tokens: 200 }), 3000);
  assert.equal(output({ total_tokens: 0, input_tokens: 6000, output_tokens: 200 }), 200);
  assert.equal(output({ output_tokens: 200 }), 200);
});

Deno.test("a hook's stop or block is the cause, unless Gemini works on", () => {
  assert.match(recorded("hook-stopped-tool").state.result.detail, /Not on a Friday/);
  assert.match(recorded("hook-stopped-prompt").lines.at(-1), /never called the model/);
  const blocked = { type: "error", severity: "warning", message: "Agent execution blocked: no" };
  assert.equal(render(says("Try."), blocked, success).state.result.kind, "error");
  assert.equal(render(says("Try."), blocked, says("Better."), success).state.result.kind, "success");
});
