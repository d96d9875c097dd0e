import assert from "node:assert/strict";
import { pi } from "../../../src/agents/pi/agent.ts";
import { createRenderer } from "../../../src/agents/decode/create-renderer.ts";
import { recordingsOf } from "../../support/recordings.ts";
import { bytesOf, renderEvents, replay } from "../../support/replay.ts";

const recording = (name) => recordingsOf("pi").find((each) => each.name === `pi/${name}`);
const recorded = (name) => replay("pi-json", [recording(name).stdout]);
const render = (...events) => renderEvents("pi-json", events);
const message = (stopReason, text = "", more = {}) => ({
  type: "message_end",
  message: { role: "assistant", stopReason, content: [{ type: "text", text }], ...more },
});
const overloaded = message("error", "", { errorMessage: "529 Overloaded" });
const retry = { type: "auto_retry_start", attempt: 1, maxAttempts: 3, delayMs: 2000, errorMessage: "529 Overloaded" };
const attemptEnd = { type: "agent_end" };
const settled = { type: "agent_settled", aborted: false };

function settledAfter(...events) {
  const renderer = createRenderer("pi-json", {});
  for (const each of events) renderer.push(bytesOf(`${JSON.stringify(each)}\n`));
  return renderer.settled;
}

Deno.test("a 401 that exits 0 is one readable failure, with unknown usage", () => {
  const { lines, state } = recorded("error-401");
  assert.equal(lines.at(-1), "[error] result api_error: 401 invalid x-api-key");
  assert.deepEqual([state.counts.errors, state.usage, state.model], [1, null, "claude-opus-5-5"]);
});

Deno.test("a retry is a wait and not an error, until the retries run out", () => {
  const { display, state } = recorded("retry");
  assert.match(display, /^\[wait\] retry 1\/3 in 2000ms: 429 Rate limit exceeded$/m);
  assert.deepEqual([state.counts.errors, state.counts.warnings], [0, 0]);
  const gaveUp = { type: "auto_retry_end", success: false, finalError: "529 Overloaded" };
  const { lines } = render(overloaded, attemptEnd, retry, overloaded, attemptEnd, gaveUp, settled);
  assert.deepEqual(lines.slice(1), ["[error] result api_error: 529 Overloaded"]);
});

Deno.test("usage counts each response once, and the compaction", () => {
  const { input, output, cached } = recorded("compaction").state.usage;
  assert.deepEqual([input, output, cached], [4 * 1600 + 995400, 250, 1500]);
});

Deno.test("an older release ends at agent_end, unless a retry or a compaction follows", () => {
  const done = [message("stop", "Done."), attemptEnd];
  const compacting = { type: "compaction_start", reason: "threshold" };
  assert.deepEqual(render(...done).lines, ["Done.", "[run] result success"]);
  assert.equal(settledAfter(...done), true);
  assert.equal(settledAfter(overloaded, attemptEnd, retry), false);
  assert.equal(settledAfter(...done, compacting), false);
  assert.equal(render(...done, compacting, { type: "compaction_end" }).renderer.answer, "Done.");
});

Deno.test("dying mid-turn or during a retry gives no verdict, but a last error stands", () => {
  assert.equal(render(message("stop", "Done.")).state.result, null);
  assert.equal(render(message("toolUse"), attemptEnd, settled).state.result, null);
  assert.equal(render(overloaded, attemptEnd, retry).state.result, null);
  assert.equal(render(overloaded).state.result.subtype, "api_error");
});

Deno.test("an abort, a cut-off answer and a refusal that ends the run are not successes", () => {
  const result = { content: "Blocked", terminate: true };
  const blocked = { type: "tool_execution_end", toolCallId: "c", isError: true, result };
  assert.equal(render(message("stop"), attemptEnd, { ...settled, aborted: true }).state.result.kind, "cancelled");
  assert.equal(render(message("length", "Half"), attemptEnd, settled).state.result.subtype, "max_tokens");
  assert.equal(render(message("toolUse"), blocked, attemptEnd, settled).state.result.subtype, "denied");
});

Deno.test("an extension's plan tool shows as the plan", () => {
  const { lines } = render(
    { type: "tool_execution_start", toolCallId: "c", toolName: "todo", args: { items: ["Read"] } },
    { type: "tool_execution_end", toolCallId: "c", isError: false },
  );
  assert.deepEqual(lines, ["[todo] 1/1 pending Read"]);
});

Deno.test("a missing key gets login advice", () => {
  assert.match(pi.advise(new TextDecoder().decode(recording("no-key").stderr)), /\/login/);
  assert.equal(pi.advise("Segmentation fault"), null);
});

Deno.test("a tool's own usage is counted once, even if its message never comes", () => {
  const { input, output, context_used } = recorded("tool-usage").state.usage;
  assert.deepEqual([input, output, context_used], [43_200, 800, 1600]);
  const ended = { type: "tool_execution_end", toolCallId: "a", result: { usage: { input: 7, output: 1 } } };
  assert.equal(render(ended, { ...ended, toolCallId: "b", parentToolCallId: "a" }).state.usage.input, 7);
});
