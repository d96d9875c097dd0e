import assert from "node:assert/strict";
import { join } from "node:path";
import { encode } from "../../../src/model/activity/encode.ts";
import { acp } from "../../../src/agents/acp/agent.ts";
import { Narrator } from "../../../src/agents/narrator/narrator.ts";
import { allRecordings, STREAMS } from "../../support/recordings.ts";
import { CURSOR_ERRORS, TALK_OF_ERRORS } from "../cursor/errors.ts";
import { workIn } from "./work.ts";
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
  assert.equal(render(hello(2), opened, running, says("hi"), idle(done), running).state.result.kind, "error");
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

const call = (toolCallId, more = {}) =>
  update("tool_call", { toolCallId, title: "make", kind: "execute", status: "in_progress", ...more });
const patch = (toolCallId, fields) => update("tool_call_update", { toolCallId, ...fields });
const plan = (...statuses) => update("plan", { entries: statuses.map((status, n) => ({ content: `${n}`, status })) });

Deno.test("Cursor's error as the last text fails the turn, also in the middle of work", () => {
  const nameless = result(1, { protocolVersion: 1 });
  for (const greeting of [hello(1, "cursor-agent"), nameless]) {
    for (const text of CURSOR_ERRORS) {
      for (const before of [[], [says("Next:")], [says("Next:"), call("a")]]) {
        const { state, renderer } = render(greeting, opened, ...before, says(`\n\n${text}`), says("\n\n"), ended);
        assert.deepEqual([state.result.kind, renderer.answer], ["error", null], text);
      }
    }
  }
  const pieces = [..."Built.\n\nError: RetriableError: [canceled] gone"].map((each) => says(each));
  assert.equal(
    render(nameless, opened, ...pieces, ended).state.last_error,
    "result error: RetriableError: [canceled] gone",
  );
});

Deno.test("talk of an error, or one that the agent got over, is a success", () => {
  const kind = (name, ...events) => render(hello(1, name), opened, ...events, ended).state.result.kind;
  for (const text of TALK_OF_ERRORS) assert.equal(kind("cursor-agent", says(text)), "success", text);
  const failure = says(`\n\n${CURSOR_ERRORS[0]}`);
  assert.equal(kind("cursor-agent", failure, call("a"), says("Built.")), "success");
  assert.equal(kind("another", failure), "success");
});

Deno.test("an empty turn is unconfirmed, unless its words come late", () => {
  assert.match(converse(...prompted, ended).state.outcome.unconfirmed, /nothing said or done/);
  assert.match(converse(...prompted, says(" \n"), ended).state.outcome.unconfirmed, /nothing said or done/);
  const { state, answer } = converse(...prompted, ended, says("Late."));
  assert.deepEqual([state.result.kind, state.outcome.unconfirmed, answer], ["success", null, "Late."]);
});

Deno.test("a stop reason that is unknown or missing is unconfirmed, and quoted", () => {
  for (const stopReason of ["_paused", "stop"]) {
    const { state } = converse(...prompted, says("hi"), result(9, { stopReason }));
    assert.match(state.outcome.unconfirmed, new RegExp(`"${stopReason}"`));
  }
  assert.match(
    converse(...prompted, says("hi"), result(9, {})).state.outcome.unconfirmed,
    /without saying how it went/,
  );
});

Deno.test("a denial is a failure only if the agent got no further", () => {
  const params = { sessionId: "s", toolCall: { toolCallId: "a" }, options: [{ optionId: "n", kind: "reject_once" }] };
  const after = (...events) =>
    converse(
      ...[...prompted, plan("in_progress", "pending"), call("sibling"), call("a")],
      { jsonrpc: "2.0", id: 0, method: "session/request_permission", params },
      { sent: result(0, { outcome: { outcome: "selected", optionId: "n" } }) },
      ...[patch("a", { status: "failed" }), ...events, ended],
    ).state.result;
  assert.equal(after(plan("completed", "completed")).detail, "end_turn (1 denied)");
  assert.equal(after(call("b"), patch("b", { status: "completed" })).detail, "end_turn (1 denied)");
  assert.equal(after().subtype, "denied");
  assert.equal(after(plan("in_progress", "pending"), patch("sibling", { status: "completed" })).subtype, "denied");
});

Deno.test("thought tokens are output, counted once", () => {
  const counted = (more) => {
    const usage = { inputTokens: 1000, outputTokens: 200, thoughtTokens: 2800, ...more };
    const { input, output } =
      converse(...prompted, says("hi"), result(9, { stopReason: "end_turn", usage })).state.usage;
    return [input, output];
  };
  assert.deepEqual(counted({ totalTokens: 4000 }), [1000, 3000]);
  assert.deepEqual(counted({ totalTokens: 4000, cachedReadTokens: 300 }), [1000, 3000]);
  assert.deepEqual(counted({ totalTokens: 4300, cachedReadTokens: 300 }), [1300, 3000]);
  assert.deepEqual(counted({ totalTokens: 4000, outputTokens: 3000 }), [1000, 3000]);
});

Deno.test("a title does not repeat the tool's name", () => {
  const shown = (more) => converse(...prompted, call("a", { kind: "read", ...more })).lines.at(-1);
  assert.equal(shown({ title: "Read README.md" }), "[tool] read README.md");
  assert.equal(shown({ title: "Read File", rawInput: { path: "README.md" } }), "[tool] read README.md");
  assert.equal(shown({ title: "Reading README.md" }), "[tool] read Reading README.md");
});

Deno.test("an agent that names no model goes by its own name", () => {
  const { lines, state } = render(hello(1, "pi-acp"), opened);
  assert.deepEqual([lines.at(-1), state.agent_name, state.model], ["[run] acp (pi-acp) session s", "pi-acp", null]);
});

Deno.test("new output is work, and an update that repeats itself or moves a clock is not", () => {
  const beat = (elapsedTimeSeconds) => ({ _meta: { claudeCode: { toolResponse: { elapsedTimeSeconds } } } });
  const output = (text) => ({ content: [{ type: "content", content: { type: "text", text } }] });
  const delta = { _meta: { terminal_output_delta: { data: "." } } };
  const steps = [
    [call("a"), true],
    [patch("a", { status: "in_progress", ...beat(30) }), false],
    [patch("a", { title: "make (59s)", rawOutput: { elapsedMs: 1 } }), true],
    [patch("a", { title: "make (1m 2s)", rawOutput: { elapsedMs: 2 } }), false],
    [patch("a", output("1 of 9")), true],
    [patch("a", output("1 of 9")), false],
    [patch("a", output("2 of 9")), true],
    [patch("a", delta), true],
    [patch("a", delta), true],
    [update("terminal_output_chunk", { terminalId: "t", data: "Lg==" }), true],
    [says("a subagent's words", { _meta: { claudeCode: { parentToolUseId: "a" } } }), true],
    [says(""), false],
    [running, false],
    [update("session_info_update", { updatedAt: "now" }), false],
  ];
  assert.deepEqual(workIn("acp-json", steps.map(([event]) => event)), steps.map(([, isWork]) => isWork));
});

Deno.test("open calls that hold too much are forgotten, with one warning", () => {
  const rawOutput = "x".repeat(9 * 2 ** 20);
  const calls = ["a", "b", "c", "d", "e"].flatMap((id) => [call(id), patch(id, { rawOutput })]);
  assert.equal(converse(...prompted, ...calls).lines.filter((line) => /^\[warn\].*32 MiB/.test(line)).length, 1);
});
