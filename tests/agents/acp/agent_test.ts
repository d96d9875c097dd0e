import assert from "node:assert/strict";
import { join } from "node:path";
import { encode } from "../../../src/model/activity/encode.ts";
import { acp } from "../../../src/agents/acp/agent.ts";
import { Narrator } from "../../../src/agents/narrator/narrator.ts";
import { allRecordings, STREAMS } from "../../support/recordings.ts";
import { renderEvents, replay, stateOf } from "../../support/replay.ts";

const recordings = new Map(allRecordings().filter(({ format }) => format === "acp-json").map((r) => [r.name, r]));
const recorded = (name, options) => replay("acp-json", [recordings.get(name).stdout], options);
const render = (...events) => renderEvents("acp-json", events);
const messagesIn = (file) => Deno.readTextFileSync(join(STREAMS, file)).trim().split("\n").map((l) => JSON.parse(l));

/** Plays both sides. What our client wrote is wrapped as `{ sent }`. */
function converse(...steps) {
  const out = new Narrator("acp");
  const translator = acp.translator(out);
  for (const step of steps) step.sent ? translator.sent(step.sent) : translator.translate(step);
  translator.finish();
  out.finish();
  const display = encode(out.take());
  return { lines: display.trimEnd().split("\n"), state: stateOf(display), answer: out.answer, translator };
}

function bothSides(name) {
  const { truth } = recordings.get(name);
  const after = truth.sent_after_stdout_lines ?? truth.sent_after_line;
  const steps = messagesIn(`${name}.jsonl`);
  for (const [at, sent] of [...messagesIn(`${name}.sent.jsonl`).entries()].reverse()) {
    steps.splice(after[at], 0, { sent });
  }
  return converse(...steps);
}

const result = (id, result) => ({ jsonrpc: "2.0", id, result });
const error = (id, code, message) => ({ jsonrpc: "2.0", id, error: { code, message } });
const we = (id, method, params = {}) => ({ sent: { jsonrpc: "2.0", id, method, params } });
const update = (sessionUpdate, fields, sessionId = "s") => ({
  jsonrpc: "2.0",
  method: "session/update",
  params: { sessionId, update: { sessionUpdate, ...fields } },
});
const says = (text, more = {}) => update("agent_message_chunk", { content: { type: "text", text }, ...more });
const hello = (protocolVersion, name = "x") =>
  result(1, { protocolVersion, info: { name }, authMethods: [{ id: "key", name: "API key" }] });
const opened = result(2, { sessionId: "s" });
const running = update("state_update", { state: "running" });
const idle = (fields, session) => update("state_update", { state: "idle", ...fields }, session);
const ended = result(9, { stopReason: "end_turn" });
const prompted = [we(1, "initialize"), hello(1), we(2, "session/new"), opened, we(9, "session/prompt")];

Deno.test("with our side of the exchange, every recording keeps its verdict, answer and failed tools", () => {
  for (const [name, { truth, exceptions }] of recordings) {
    const { state, answer } = bothSides(name);
    const denied = name.endsWith("/denied") || truth.outcome === "stopped_by_denial";
    assert.equal(answer, truth.final_answer, name);
    assert.equal(state.result?.subtype === "denied", denied, name);
    const failedTools = denied ? truth.failed_tool_calls : exceptions.failed_tools?.seen ?? truth.failed_tool_calls;
    assert.equal(state.counts.tool_errors, failedTools, name);
    if (denied || /\/sig/.test(name)) continue;
    const kind = truth.succeeded ? "success" : truth.outcome === "cancelled" ? "cancelled" : "error";
    // Our client answers a refused offer with a restart, so the refusal is no verdict yet.
    const refusedOffer = name.endsWith("/init-v1-fields") && !truth.succeeded;
    assert.equal(state.result?.kind, refusedOffer ? undefined : kind, name);
  }
});

Deno.test("a denial that ends the turn is seen from the output alone", () => {
  for (const name of ["codex-acp/denied", "copilot-acp/denied", "opencode-acp/permission-deny"]) {
    assert.equal(recorded(name).state.result.subtype, "denied", name);
  }
});

Deno.test("Copilot's error text fails the turn, unless the model goes on talking", () => {
  assert.match(recorded("copilot-acp/fatal-401").lines.at(-1), /^\[error\] result error: Authentication failed/);
  assert.equal(
    render(hello(1, "Copilot"), opened, says("Error: "), says("none"), ended).renderer.answer,
    "Error: none",
  );
  assert.equal(render(hello(1), opened, says("Error: none"), ended).state.result.kind, "success");
});

Deno.test("retries are waits, whatever they are dressed as", () => {
  for (const agent of ["codex", "gemini", "copilot"]) {
    const { lines } = recorded(`${agent}-acp/retry`);
    assert.ok(lines.some((line) => line.startsWith("[wait] retry ")), agent);
    assert.deepEqual(lines.filter((line) => !line.startsWith("[")), ["Hello after two retries."]);
  }
});

Deno.test("input includes cached tokens, however the agent counts", () => {
  for (const agent of ["codex", "gemini", "copilot"]) {
    const { input, cached } = recorded(`${agent}-acp/failing`).state.usage;
    assert.deepEqual([input, cached], [4000, 800], agent);
    assert.equal(recorded(`${agent}-acp/two-turns`).state.usage.input, 3000, agent);
  }
  assert.equal(recorded("opencode-acp/plan").state.counts.tokens, null);
});

Deno.test("cost leaves out the earlier run, and other currencies", () => {
  assert.equal(recorded("claude-acp/resume", { earlierUsage: { cost_usd: 0.08 } }).state.usage.cost_usd, 0.00904);
  const credits = update("usage_update", { used: 1, size: 2, cost: { amount: 3, currency: "credits" } });
  assert.equal(render(hello(1), opened, credits, ended).state.usage.cost_usd ?? null, null);
});

Deno.test("a resumed session is named, with its real model and without its history", () => {
  const { state, lines } = recorded("claude-acp/resume-replay");
  assert.deepEqual([state.model, state.session], ["claude-opus-5-5", "22038cdd-df0d-4038-940d-bc109a1f6f39"]);
  assert.deepEqual(lines.filter((line) => !line.startsWith("[")), ["Yes: earlier I added `sub` to calc.py."]);
});

Deno.test("a failed command shows its code and last words", () => {
  for (const name of ["claude-acp/tool-errors", "codex-acp/failing", "copilot-acp/failing"]) {
    assert.match(recorded(name).display, /^\[error\] \w+: exit 1: AttributeError/m);
  }
});

Deno.test("only our own session's idle, after work and with a reason, is a success", () => {
  const done = { stopReason: "end_turn" };
  assert.equal(render(hello(2), opened, running, idle(done, "child")).state.result.subtype, "unfinished");
  assert.equal(render(hello(2), opened, idle(done)).state.result, null);
  assert.equal(render(hello(2), opened, running, says("hi"), idle({})).state.result, null);
  assert.equal(render(hello(2), opened, running, idle(done), running).state.result.kind, "error");
  assert.equal(render(hello(2), opened, running, idle({ stopReason: "max_tokens" })).state.result.kind, "error");
});

Deno.test("background work lasts until an idle lists none", () => {
  const busy = [hello(2), opened, running, idle({ stopReason: "end_turn", background: [{ type: "terminal" }] })];
  assert.equal(converse(...busy).translator.hasBackgroundWork(), true);
  assert.equal(converse(...busy, idle({ background: [] })).translator.hasBackgroundWork(), false);
});

Deno.test("a login requirement lists the ways to log in", () => {
  const { lines } = render(hello(1), error(2, -32000, "Authentication required"));
  assert.match(lines.at(-1), /^\[error\] result needs_login: .*API key$/);
});

Deno.test("a restart supersedes a refused offer", () => {
  assert.equal(render(error(1, -32602, "no")).state.result.kind, "error");
  assert.equal(render(error(1, -32602, "no"), hello(1), opened, says("hi"), ended).state.result.kind, "success");
});

Deno.test("an optional request that fails is only a warning", () => {
  const alone = render(hello(1), opened, error(3, -32603, "no mode"), says("hi"), ended, error(10, -32601, "no"));
  const driven = converse(...prompted, says("hi"), ended, we(10, "session/close"), error(10, -32603, "no"));
  assert.deepEqual([alone.state.result.kind, alone.state.counts.warnings], ["success", 2]);
  assert.deepEqual([driven.state.result.kind, driven.state.counts.warnings], ["success", 1]);
});

Deno.test("a whole message adds only what has not streamed", () => {
  const whole = update("agent_message", { messageId: "m", content: [{ type: "text", text: "One two" }] });
  const { lines, renderer } = render(hello(2), opened, running, says("One", { messageId: "m" }), whole, whole, ended);
  assert.deepEqual(lines.filter((line) => !line.startsWith("[")), ["One two"]);
  assert.equal(renderer.answer, "One two");
});

Deno.test("text that trails the turn completes the answer and keeps the verdict", () => {
  assert.equal(converse(...prompted, says("One"), ended, says(" two")).answer, "One two");
});

Deno.test("a permission's wait comes last, after the call that it is about", () => {
  const toolCall = { toolCallId: "t", title: "rm x", kind: "execute", rawInput: { command: "rm x" } };
  const { lines } = converse(
    ...prompted,
    update("tool_call", { toolCallId: "t", title: "Terminal", status: "pending", rawInput: {} }),
    { jsonrpc: "2.0", id: 0, method: "session/request_permission", params: { sessionId: "s", toolCall } },
  );
  assert.deepEqual(lines.slice(-2), ["[tool] execute rm x", "[wait] permission: rm x"]);
});

Deno.test("an unknown update is noted once", () => {
  const { lines } = render(hello(1), opened, update("novel", {}), update("novel", {}));
  assert.deepEqual(lines.filter((line) => line.includes("novel")), ["[note] unhandled acp update: novel"]);
});
