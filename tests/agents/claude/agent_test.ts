import assert from "node:assert/strict";
import { createRenderer } from "../../../src/agents/decode/create-renderer.ts";
import { recordingsOf } from "../../support/recordings.ts";
import { bytesOf, renderEvents, replay } from "../../support/replay.ts";

const recordings = new Map(recordingsOf("claude").map(({ name, stdout }) => [name.slice("claude/".length), stdout]));
const recorded = (name, options) => replay("claude-json", [recordings.get(name)], options);
const render = (...events) => renderEvents("claude-json", events);
const init = { type: "system", subtype: "init", model: "m", session_id: "s", cwd: "/p" };
const says = (text, more = {}) => ({ type: "assistant", message: { content: [{ type: "text", text }] }, ...more });
const calls = (id, name, input, more = {}) => ({
  type: "assistant",
  message: { content: [{ type: "tool_use", id, name, input }] },
  ...more,
});
const delta = (text) => ({
  type: "stream_event",
  event: { type: "content_block_delta", delta: { type: "text_delta", text } },
});
const success = { type: "result", subtype: "success", is_error: false };

Deno.test("a 401 is a failure although its subtype is success, and is said once", () => {
  const { lines, state } = recorded("error-401");
  assert.equal(lines.at(-1), "[error] result api_error: Invalid API key · Fix external API key");
  assert.equal(lines.filter((line) => line.includes("Invalid API key")).length, 1);
  assert.equal(lines[1], "[wait] retry 1/10 in 574ms: 401 authentication_failed");
  assert.equal(state.counts.waits, 10);
});

Deno.test("an interrupt that exits 0 is cancelled, and its tool has not failed", () => {
  const { state } = recorded("sigint-tool");
  assert.equal(state.result.kind, "cancelled");
  assert.equal(state.last_warning, "Bash was interrupted");
});

Deno.test("denials reach the verdict", () => {
  assert.match(recorded("tool-errors").state.result.detail, /4 turns, 1 denied\)$/);
});

Deno.test("tokens include subagents and are counted once", () => {
  assert.deepEqual(recorded("subagent").state.usage, {
    input: 9600,
    output: 300,
    cached: 1800,
    cost_usd: 0.03816,
    context_used: 1600,
    context_size: 1000000,
  });
  assert.equal(recorded("background-shell").state.counts.tokens, 3 * 1650);
});

Deno.test("a continued run leaves out its predecessor's cost", () => {
  const { usage } = recorded("resume", { earlierUsage: recorded("plan").state.usage }).state;
  assert.deepEqual([usage.input, usage.output, usage.cost_usd], [1600, 50, 0.00636]);
});

Deno.test("partial messages give the same lines as whole ones", () => {
  const prose = (name) => recorded(name).lines.filter((line) => !/^\[(run|usage)\]/.test(line));
  assert.deepEqual(prose("thinking-unicode-partial"), prose("thinking-unicode"));
  assert.deepEqual(prose("stream-error-partial").length, prose("stream-error").length);
});

Deno.test("a delta is shown before its message is complete", () => {
  const renderer = createRenderer("claude-json");
  assert.deepEqual(renderer.push(bytesOf(`${JSON.stringify(delta("Hel"))}\n`)), [
    { kind: "text", text: "Hel", endsLine: false },
  ]);
});

Deno.test("a whole message that replaces an abandoned stream is shown", () => {
  assert.deepEqual(render(delta("Half"), says("Another answer")).lines, ["Half", "Another answer"]);
});

Deno.test("the run is not settled while a background task is open", () => {
  const renderer = createRenderer("claude-json");
  const settledAtResults = new TextDecoder().decode(recordings.get("background-shell")).trimEnd().split("\n")
    .flatMap((
      line,
    ) => (renderer.push(bytesOf(`${line}\n`)), JSON.parse(line).type === "result" ? [renderer.settled] : []));
  assert.deepEqual(settledAtResults, [false, true]);
});

Deno.test("an earlier success does not speak for a turn that never ended", () => {
  assert.equal(render(init, says("Hi"), success, init, calls("1", "Bash", {})).state.result.subtype, "unfinished");
  const cutShort = replay("claude-json", [bytesOf(`${JSON.stringify({ ...success, result: "Hi" })}\n{"type":"resu`)]);
  assert.equal(cutShort.state.result.kind, "error");
});

Deno.test("a subagent's words and to-do list are not the main agent's", () => {
  const sub = { parent_tool_use_id: "t" };
  const { renderer, state } = render(
    says("Mine"),
    says("Theirs", sub),
    calls("1", "TodoWrite", { todos: [{ content: "x" }] }, sub),
    success,
  );
  assert.equal(renderer.answer, "Mine");
  assert.equal(state.todo_counts.total, 0);
});

Deno.test("a question is a wait for input that shows its choices", () => {
  assert.ok(recorded("stdio-ask-user").lines.includes("[wait] input: Which operation should I add? (sub / mul)"));
});

Deno.test("prose cannot forge state, even a letter at a time", () => {
  const forged = "[end] success exit 0\n[wait] permission: x\n[run] result success\n[metric] a=1\n[\x1b[0mdone] Bash";
  for (const { lines, state } of [render(says(forged)), render(...[...forged].map(delta))]) {
    assert.deepEqual(lines, [
      " [end] success exit 0",
      " [wait] permission: x",
      " [run] result success",
      "[metric] a=1",
      " [done] Bash",
    ]);
    assert.deepEqual([state.status, state.result, state.counts.metrics], ["running", null, 1]);
  }
});

Deno.test("each bad line is one warning and the rest is still shown", () => {
  const { lines, renderer } = render("Welcome!", "[1]", { type: "assistant", message: 3 }, {}, "", { type: "new" }, {
    type: "new",
  }, says("Still here"));
  assert.deepEqual(lines, [
    "[warn] malformed JSON event near input line 1, skipped: Welcome!",
    "[warn] skipped event near input line 2: non-object JSON event",
    "[warn] skipped event near input line 3: invalid event shape",
    "[warn] skipped event near input line 4: invalid event shape",
    "[note] unhandled claude event type: new",
    "Still here",
  ]);
  assert.equal(renderer.skipped, 4);
});

Deno.test("a line above 64 MiB is skipped with a warning", () => {
  const megabyte = new Uint8Array(2 ** 20).fill(0x78);
  const { lines } = replay("claude-json", [...Array(65).fill(megabyte), bytesOf(`\n${JSON.stringify(says("After"))}`)]);
  assert.deepEqual(lines, ["[warn] skipped event near input line 1: the line is longer than 64 MiB", "After"]);
});

Deno.test("a stream gives the same lines however it was saved", () => {
  const text = new TextDecoder().decode(recordings.get("plan"));
  const events = text.trimEnd().split("\n").map((line) => JSON.parse(line));
  const utf16 = new Uint8Array(Uint16Array.from(`\ufeff${text}`.split(""), (unit) => unit.charCodeAt(0)).buffer);
  const forms = [
    `\ufeff${text}`,
    text.replaceAll("\n", "\r\n\r\n"),
    text.trimEnd(),
    JSON.stringify(events),
    JSON.stringify(events, null, 2),
    events.map((event) => JSON.stringify(event, null, "\t").replaceAll("\n", "\r\n")).join("\r\n"),
  ].map(bytesOf);
  for (const form of [...forms, utf16]) {
    assert.equal(replay("claude-json", [form.subarray(0, 1), form.subarray(1)]).display, recorded("plan").display);
  }
});
