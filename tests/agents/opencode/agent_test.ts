import assert from "node:assert/strict";
import { opencode } from "../../../src/agents/opencode/agent.ts";
import { createRenderer } from "../../../src/agents/decode/create-renderer.ts";
import { recordingsOf } from "../../support/recordings.ts";
import { bytesOf, renderEvents, replay } from "../../support/replay.ts";

const recorded = (name) =>
  replay("opencode-json", [recordingsOf("opencode").find((each) => each.name === `opencode/${name}`).stdout]);
const render = (...events) => renderEvents("opencode-json", events);
const event = (type, part = {}) => ({ type, sessionID: "ses_1", part });
const start = event("step_start");
const says = (text, more = {}) => event("text", { text, ...more });
const ends = (reason, more = {}) => event("step_finish", { reason, ...more });
const tool = (name, state) => event("tool_use", { tool: name, callID: "c", state });
const error = (name, message) => ({ type: "error", sessionID: "ses_1", error: { name, data: { message } } });
const goOn = says("Continue if you have next steps", { synthetic: true });

function settledAfter(...events) {
  const renderer = createRenderer("opencode-json", {});
  for (const each of events) renderer.push(bytesOf(`${JSON.stringify(each)}\n`));
  return renderer.settled;
}

Deno.test("a rejected permission that ends the run with exit 0 is denied, and says how to allow it", () => {
  assert.match(recorded("permission-rejected").lines.at(-1), /^\[error\] result denied: bash .*--agent-arg --auto$/);
});

Deno.test("a completed command that exited 1 or was killed has failed", () => {
  assert.match(recorded("tool-errors").display, /^\[error\] bash: exit 1: Traceback/m);
  const killed = tool("bash", { status: "completed", input: {}, output: "too slow", metadata: { exit: null } });
  assert.equal(render(killed).lines.at(-1), "[error] bash: killed: too slow");
});

Deno.test("steps are summed, input includes the cache, and a price of 0 is unknown", () => {
  const usage = { input: 3200, output: 100, cached: 600, cost_usd: 0.00963, context_used: 1600 };
  assert.deepEqual(recorded("subagent").state.usage, usage);
  const { state } = render(ends("stop", { cost: 0, tokens: { total: 17, input: 10, output: 5, reasoning: 2 } }));
  assert.deepEqual(state.usage, { input: 10, output: 7, context_used: 10 });
});

Deno.test("the stop after a compaction's summary is neither the verdict nor the answer", () => {
  const compaction = [start, says("Summary."), ends("stop"), goOn];
  assert.equal(settledAfter(...compaction), false);
  assert.equal(render(...compaction).state.result, null);
  const { lines, renderer } = render(...compaction, start, says("Done."), ends("stop"));
  assert.deepEqual(lines.slice(1), ["Summary.", "[note] context compacted", "Done.", "[run] result success"]);
  assert.equal(renderer.answer, "Done.");
});

Deno.test("only a stop that OpenCode does not work on from lets a hanging worker be stopped", () => {
  const read = tool("read", { status: "completed", input: {} });
  assert.equal(settledAfter(start, says("Done."), ends("stop")), true);
  assert.equal(settledAfter(start, read, ends("stop")), false);
  assert.equal(settledAfter(start, error("ContextOverflowError", "too long")), false);
});

Deno.test("a stream that just stops has no verdict", () => {
  assert.equal(render(start, says("Half an")).state.result, null);
  assert.equal(render(start, ends("tool-calls")).state.result, null);
  assert.equal(render(start, says("Done."), ends("stop"), start).state.result, null);
});

Deno.test("errors and cut-off answers fail, unless a later step succeeds", () => {
  const overflow = error("ContextOverflowError", "too long");
  assert.equal(render(start, says("Half"), ends("length")).state.result.subtype, "max_tokens");
  assert.equal(render(start, error("APIError", "no"), ends("stop")).state.result.kind, "error");
  assert.equal(render(start, overflow).state.result.subtype, "context_overflow");
  assert.equal(render(start, overflow, start, says("Done."), ends("stop")).state.result.kind, "success");
});

Deno.test("the default command shows reasoning, resumes, and puts the user's flags after the task", () => {
  const { command } = opencode.launch({ task: "go", model: "a/b", resume: "s", extraArgs: ["-f", "x"], recordDir: "" });
  assert.equal(command.join(" "), "opencode run --format json --thinking --model a/b --session s go -f x");
});

Deno.test("totals say that they leave out subagents, when there were any", () => {
  assert.equal(recorded("subagent").state.usage_lacks, "subagents");
  assert.equal(recorded("plan").state.usage_lacks, null);
});
